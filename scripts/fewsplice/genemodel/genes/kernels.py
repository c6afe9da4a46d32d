"""The compiled loops of the gene pass. Places lie between bases: place t is before base t."""

from typing import Any

import numpy as np

from fewsplice.compiling import standalone
from fewsplice.dna import UNKNOWN, Codes
from fewsplice.genemodel.genes.grammar import CODON, EDGE, OUTSIDE

ATG = 0b001110
OUTCLASSED = 14.0  # an exon's beginning this far behind the best is dropped
UNSEEN = 24.0  # a term this far behind the largest does not change a sum


@standalone
def _next_word(word: int, base: int, words: int) -> int:
    """A word is its bases' digits after a leading 1. It is shorter after an unknown base."""
    word = word << 2 | base if base < UNKNOWN else 1
    return min(word, word & words - 1 | words)


@standalone
def _motif_score(codes: Codes, first: int, motif: np.ndarray) -> float:
    word, score = 1, 0.0
    for at in range(-2, len(motif)):
        word = _next_word(word, codes[first + at], motif.shape[1] // 2)
        if at >= 0:
            score += motif[at, word]
    return score


@standalone
def motif_scores(codes: Codes, firsts: np.ndarray, motif: np.ndarray, scores: np.ndarray) -> None:
    for i in range(len(firsts)):
        scores[i] = _motif_score(codes, firsts[i], motif)


@standalone
def count_words(
    codes: Codes, spans: np.ndarray, weights: np.ndarray, rows: np.ndarray, counts: np.ndarray
) -> None:
    """Add each span's weight to its words. Its bases take turns at the rows from `rows[i]` on."""
    for i in range(len(spans)):
        word, row = 1, rows[i]
        for at in range(spans[i, 0] - 8, spans[i, 1]):
            word = _next_word(word, codes[at], counts.shape[1] // 2)
            if at >= spans[i, 0]:
                counts[row, word] += weights[i]
                row = row + 1 if row + 1 < len(counts) else 0


@standalone
def _open(opened: np.ndarray, count: int, place: int, opener: int, weight: float) -> int:
    """Add a beginning to a frame's list, or let it replace the weakest. Return their number."""
    best, slot = weight, 0
    for i in range(count):
        best = max(best, opened[i, 2])
        if opened[i, 2] < opened[slot, 2]:
            slot = i
    if weight < best - OUTCLASSED:
        return count
    if count == 0 or (count < len(opened) and opened[slot, 2] >= best - OUTCLASSED):
        slot, count = count, count + 1
    opened[slot, 0], opened[slot, 1], opened[slot, 2] = place, opener, weight
    return count


@standalone
def find_exons(
    codes: Codes,
    bounds: np.ndarray,
    acceptors: tuple[np.ndarray, np.ndarray],
    donors: tuple[np.ndarray, np.ndarray],
    content: np.ndarray,
    stops: np.ndarray,
    start_motif: np.ndarray,
    start_offset: int,
    stop_weight: float,
    edge_weight: float,
    lengths: np.ndarray,
    least: float,
    exons: np.ndarray,
    weights: np.ndarray,
    opened: np.ndarray,
    counts: np.ndarray,
    coding: np.ndarray,
) -> int:
    """List every open reading frame between two signals that weighs at least `least`.

    Sites are sorted places, ending with one past every stretch, and their weights. An exon is its
    start, end, frame (where its codons start, modulo 3), opener and closer. Return how many there
    are, which may be more than the arrays took.

    The last three arrays are working space for each frame: its open beginnings (place, opener,
    weight), their number, and its coding weight from the stretch's start.
    """
    found = acceptor = donor = 0

    def close(found: int, place: int, frame: int, closer: int, weight: float) -> int:
        for i in range(counts[frame]):
            start, opener = int(opened[frame, i, 0]), int(opened[frame, i, 1])
            length = min(place - start, lengths.shape[1] - 1)
            total = opened[frame, i, 2] + coding[frame] + weight
            total += lengths[2 * (opener == CODON) + (closer == CODON), length]
            if total >= least and length >= 3:
                if found < len(weights):
                    exon = exons[found]
                    exon[0], exon[1], exon[2] = start, place, frame
                    exon[3], exon[4] = opener, closer
                    weights[found] = total
                found += 1
        return found

    for stretch in range(len(bounds)):
        first, last = bounds[stretch, 0], bounds[stretch, 1]
        word, frame = 1, first % 3  # the frame that has a codon start at this place
        for each in range(3):
            coding[each] = 0
            counts[each] = _open(opened[each], 0, first, EDGE, edge_weight)
        for place in range(first, last + 1):
            codon = word & 63 if word >= 64 else 0
            if stops[codon]:
                found = close(found, place, frame, CODON, stop_weight)
                if stops[codon] > 1:
                    counts[frame] = _drop_up_to(opened[frame], counts[frame], place - 3)
            if codon == ATG:
                weight = _motif_score(codes, place - 3 + start_offset, start_motif) - coding[frame]
                counts[frame] = _open(opened[frame], counts[frame], place - 3, CODON, weight)
            while donors[0][donor] <= place:
                for each in range(3):
                    found = close(found, place, each, donor, donors[1][donor])
                donor += 1
            while acceptors[0][acceptor] <= place:
                for each in range(3):
                    weight = acceptors[1][acceptor] - coding[each]
                    counts[each] = _open(opened[each], counts[each], place, acceptor, weight)
                acceptor += 1
            word = _next_word(word, codes[place], len(content) // 2)
            following = frame + 1 if frame < 2 else 0
            coding[frame] += content[word, 0]
            coding[3 - frame - following] += content[word, 1]
            coding[following] += content[word, 2]
            frame = following
        for each in range(3):
            found = close(found, last, each, EDGE, edge_weight)
    return found


@standalone
def _drop_up_to(opened: np.ndarray, count: int, place: int) -> int:
    kept = 0
    for i in range(count):
        if opened[i, 0] > place:
            for column in range(3):
                opened[kept, column] = opened[i, column]
            kept += 1
    return kept


@standalone
def _log_sum(one: float, other: float) -> float:
    high, low = max(one, other), min(one, other)
    return high + np.log1p(np.exp(low - high)) if low > high - UNSEEN else high


@standalone
def arrivals(
    links: Any,
    by_start: np.ndarray,
    by_end: np.ndarray,
    lengths: np.ndarray,
    tail_scales: np.ndarray,
    onward: np.ndarray,
    counts: np.ndarray,
    space: Any,
    arrived: np.ndarray,
) -> None:
    """Find the log weight of all the paths that have `arrived` at each link.

    `links` are their starts, ends, gaps before, gaps after and weights. A gap's recent beginnings
    wait in a ring, to be weighed by length; older ones merge into its tails. Given `onward`, the
    log share of the paths from each link on, add each gap's expected lengths to `counts`.
    """
    starts, ends, before, after, weights = links
    places, waiting, oldest, newest, merged, terms, columns = space
    tails, last_slot = len(tail_scales), places.shape[1] - 1
    near = lengths.shape[1] - tails
    origin = ended = 0

    def age(gap: int, place: int) -> None:
        while oldest[gap] < newest[gap] and places[gap, oldest[gap] & last_slot] <= place - near:
            slot = oldest[gap] & last_slot
            for tail in range(tails):
                head_start = (places[gap, slot] + near - origin) / tail_scales[tail]
                merged[gap, tail] = _log_sum(merged[gap, tail], waiting[gap, slot] + head_start)
            oldest[gap] += 1

    for link in by_start:
        place, gap = starts[link], before[link]
        while ends[by_end[ended]] < place:
            done = by_end[ended]
            ended += 1
            begun, weight = after[done], arrived[done] + weights[done]
            if begun == OUTSIDE:
                continue
            age(begun, ends[done])
            slot = newest[begun] - 1 & last_slot
            if oldest[begun] < newest[begun] and places[begun, slot] == ends[done]:
                waiting[begun, slot] = _log_sum(waiting[begun, slot], weight)
            else:
                slot = newest[begun] & last_slot
                places[begun, slot], waiting[begun, slot] = ends[done], weight
                newest[begun] += 1
        if gap == OUTSIDE:
            oldest[:], newest[:], merged[:] = 0, 0, -np.inf
            origin, arrived[link] = place, 0
            continue

        age(gap, place)
        for tail in range(tails):
            columns[tail] = near + tail
            terms[tail] = merged[gap, tail] - (place - origin) / tail_scales[tail]
        count = tails
        for entry in range(oldest[gap], newest[gap]):
            columns[count] = place - places[gap, entry & last_slot]
            terms[count] = waiting[gap, entry & last_slot]
            count += 1
        best, total = -1e30, 1e-30
        for i in range(count):
            terms[i] += lengths[gap, columns[i]]
            best = max(best, terms[i])
        for i in range(count):
            if terms[i] > best - UNSEEN:
                total += np.exp(terms[i] - best)
        arrived[link] = best + np.log(total)
        if len(onward) and arrived[link] + onward[link] > -OUTCLASSED:
            for i in range(count):
                counts[gap, columns[i]] += np.exp(terms[i] + onward[link])
