"""The gene model's total weight of a sequence, written plainly and in double precision."""

import re

from fewsplice.dna import BASES
from fewsplice.genemodel.sites.layout import MATCHES, SIGNALS
from fewsplice.genemodel.sites.tables import GAP


def word_at(text, end, longest):
    """The table index of the known bases, `longest` at most, that end with text[end]."""
    word = 1
    for base in text[: end + 1][-longest:].split("N")[-1]:
        word = 4 * word + BASES.index(base)
    return word


def signals_in(text):
    """(signal, its first row in `motifs`, start, anchor's last base, end) wherever one fits."""
    row = 0
    for signal, (pattern, _) in enumerate(SIGNALS.values()):
        before, anchor, after = re.split(r"[][]", pattern)
        wanted = "".join(f"[{MATCHES[letter]}]" for letter in anchor)
        for match in re.finditer(f"(?={wanted})", text):
            start, stop = match.start() - len(before), match.start() + len(anchor)
            if start >= 0:
                yield signal, row, start, stop - 1, stop + len(after)
        row += len(before + anchor + after)


def total_weight(tables, text, site=None, odds=1.0, on_unknown=None):
    """The sum over all paths, those with a signal anchored at `site` counting `odds` times.

    Steps onto an unknown base use the tables `on_unknown`, if given, so that a derivative with
    respect to `tables` leaves them out, as the expected counts do.
    """
    text += "N" * max(len(pattern.split("]")[1]) for pattern, _ in SIGNALS.values())
    signals = list(signals_in(text))
    forward = [tables.start[0].astype(float)]
    for t in range(len(text)):
        if text[: t + 1].endswith("N" * GAP):
            here = forward[t].sum() * tables.start[0]
        else:
            used = on_unknown if on_unknown and text[t] == "N" else tables
            here = forward[t] @ used.step * used.chains[word_at(text, t, 5)]
        for signal, row, start, anchor, end in signals:
            if end == t + 1:
                weight = forward[start] @ tables.leave[signal] * (odds if anchor == site else 1)
                for at in range(start, end):
                    weight *= tables.motifs[row + at - start, word_at(text, at, 3)]
                here = here + weight * tables.land[signal]
        forward.append(here)
    return forward[-1].sum()


def posterior(tables, text, site):
    return 1 - total_weight(tables, text, site, 0) / total_weight(tables, text)
