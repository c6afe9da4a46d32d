"""Forward-backward through a hidden Markov model whose signals span several bases.

A path either steps, moving between states and emitting one base, or jumps: it leaves a state,
emits a whole signal around an anchor (such as the AG of an acceptor) and lands in another.
Emissions are ratios to a uniform base, so an unknown base has the ratio 1 everywhere.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from fewsplice.compiling import standalone
from fewsplice.dna import UNKNOWN
from fewsplice.genemodel.sites.layout import CHAIN_WORDS, MOTIF_WORDS, Geometry
from fewsplice.genemodel.sites.tables import GAP, LANES, Tables, Trellis

RESCALE_EVERY = 4

# A row of states is held as one SIMD value: numba leaves loops this short scalar, 4 times slower.

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_Lowered = tuple[Any, Callable[..., Any]]
_instruction: Any = intrinsic  # callers leave out the first argument, which mypy cannot know


class _RowType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="StateRow")


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row_type: _RowType) -> None:
        super().__init__(manager, row_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(table.data, _VECTOR.as_pointer()), [index])


def _as_rows(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments, with each number repeated in every lane."""
    rows = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if not isinstance(kind, _RowType):
            number = context.cast(builder, value, kind, types.float32)
            value = builder.insert_element(_VECTOR(None), number, cgutils.int32_t(0))
            value = builder.shuffle_vector(value, value, _lane_order([0] * LANES))
        rows.append(value)
    return rows


def _lane_order(lanes: list[int]) -> Any:
    return ir.VectorType(cgutils.int32_t, LANES)(lanes)


@_instruction
def _row(typing: Any, table: Any, index: Any) -> _Lowered:
    def lower(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=4)

    return _RowType()(table, index), lower


@_instruction
def _put(typing: Any, table: Any, index: Any, row: Any) -> _Lowered:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(table, index, row), lower


@_instruction
def _times(typing: Any, left: Any, right: Any) -> _Lowered:
    def lower(context: Any, builder: Any, *call: Any) -> Any:
        return builder.fmul(*_as_rows(context, builder, *call))

    return _RowType()(left, right), lower


@_instruction
def _plus(typing: Any, left: Any, right: Any) -> _Lowered:
    def lower(context: Any, builder: Any, *call: Any) -> Any:
        return builder.fadd(*_as_rows(context, builder, *call))

    return _RowType()(left, right), lower


@_instruction
def _total(typing: Any, row: Any) -> _Lowered:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for bit in range(LANES.bit_length() - 1):
            partners = _lane_order([lane ^ (1 << bit) for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return types.float32(row), lower


@_instruction
def _through(typing: Any, row: Any, matrix: Any) -> _Lowered:
    """`row @ matrix`, summed pairwise so that the additions need not wait for each other."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = context.make_array(signature.args[1])(context, builder, arguments[1])
        rows = builder.bitcast(table.data, _VECTOR.as_pointer())
        terms = [
            builder.fmul(
                builder.shuffle_vector(arguments[0], arguments[0], _lane_order([lane] * LANES)),
                builder.load(builder.gep(rows, [cgutils.int32_t(lane)]), align=4),
            )
            for lane in range(LANES)
        ]
        while len(terms) > 1:
            terms = [builder.fadd(*pair) for pair in zip(terms[::2], terms[1::2], strict=True)]
        return terms[0]

    return _RowType()(row, matrix), lower


@_instruction
def _trailing_zeros(typing: Any, bits: Any) -> _Lowered:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return bits(bits), lower


@standalone
def _add(table: np.ndarray, index: int, row: Any) -> None:
    _put(table, index, _plus(_row(table, index), row))


@standalone
def _take_lowest(bits: int) -> tuple[int, int]:
    """The place of the lowest set bit, and the bits without it."""
    return _trailing_zeros(bits), bits & bits - 1


@standalone
def _shortened(space: Trellis, size: int) -> Trellis:
    return Trellis(
        space.words[:size],
        space.short_words[:size],
        space.anchored[:size],
        space.ending[:size],
        space.scale[:size],
        space.forward[:size],
        space.stepped[:size],
        space.backward[:size],
        space.jump[:size],
    )


@standalone
def _read(codes: np.ndarray, margin: int, geometry: Geometry, trellis: Trellis) -> None:
    """Find the words and the anchors. Unknown bases lie around, for signals that overhang."""
    word, unknown_run = 1, 0
    for t in range(len(trellis.words)):
        base = codes[t - margin] if 0 <= t - margin < len(codes) else UNKNOWN
        word = word << 2 | base if base < UNKNOWN else 1
        word = min(word, word & CHAIN_WORDS - 1 | CHAIN_WORDS)
        short_word = min(word, word & MOTIF_WORDS - 1 | MOTIF_WORDS)
        unknown_run = unknown_run + 1 if word == 1 else 0
        trellis.words[t] = word if unknown_run < GAP else 0
        trellis.short_words[t] = short_word
        trellis.anchored[t] = geometry.anchored[short_word]
    # A pass for each signal has no branch to mispredict.
    trellis.ending[:] = 0
    for signal in range(len(geometry.stop)):
        earliest = -geometry.first[signal]
        anchored = trellis.anchored[earliest:]
        ending = trellis.ending[earliest + geometry.stop[signal] :]
        for t in range(len(ending)):
            ending[t] |= anchored[t] & 1 << signal


@standalone
def _forward(model: Tables, geometry: Geometry, trellis: Trellis, site: int, odds: float) -> None:
    """Weigh the paths up to each base, with any signal at `site` made `odds` times as likely."""
    here = _row(model.start, 0)
    _put(trellis.forward, 0, here)
    for t in range(1, len(trellis.words)):
        emission = _row(model.chains, trellis.words[t - 1])
        trellis.scale[t - 1] = 1 if t % RESCALE_EVERY else np.float32(1) / _total(here)
        if trellis.words[t - 1]:
            here = _through(here, model.step)
        else:
            here = _times(_row(model.start, 0), _total(here))
        here = _times(here, _times(emission, trellis.scale[t - 1]))
        _put(trellis.stepped, t, here)
        signals = types.intp(trellis.ending[t])
        while signals:
            signal, signals = _take_lowest(signals)
            anchor = t - geometry.stop[signal]
            first = anchor + geometry.first[signal]
            weight = np.float32(odds if anchor == site else 1)
            for at in range(first, t):
                row = geometry.row[signal] + at - anchor
                weight *= model.motifs[row, trellis.short_words[at]] * trellis.scale[at]
            trellis.jump[anchor, signal] = weight
            weight *= _total(_times(_row(trellis.forward, first), _row(model.leave, signal)))
            here = _plus(here, _times(_row(model.land, signal), weight))
        _put(trellis.forward, t, here)


@standalone
def _backward(model: Tables, step_back: np.ndarray, geometry: Geometry, trellis: Trellis) -> None:
    """Weigh the paths from each base on, scaled so that forward x backward is a probability."""
    last = len(trellis.words) - 1
    trellis.backward[:] = 0
    trellis.backward[last, :] = 1 / _total(_row(trellis.forward, last))
    here = _row(trellis.backward, last)
    for t in range(last, 0, -1):
        signals = types.intp(trellis.ending[t])
        while signals:
            signal, signals = _take_lowest(signals)
            anchor = t - geometry.stop[signal]
            first = anchor + geometry.first[signal]
            weight = trellis.jump[anchor, signal] * _total(_times(here, _row(model.land, signal)))
            onward = _times(_row(model.leave, signal), weight)
            _add(trellis.backward, first, onward)
            trellis.jump[anchor, signal] = _total(_times(_row(trellis.forward, first), onward))
        emission = _times(_row(model.chains, trellis.words[t - 1]), trellis.scale[t - 1])
        here, jumped = _times(here, emission), _row(trellis.backward, t - 1)
        if trellis.words[t - 1]:
            here = _plus(jumped, _through(here, step_back))
        else:
            here = _plus(jumped, _total(_times(here, _row(model.start, 0))))
        _put(trellis.backward, t - 1, here)


@standalone
def _count(model: Tables, geometry: Geometry, trellis: Trellis, counts: Tables) -> None:
    """Add one sequence's expected counts. Those of `step` still lack the factor `model.step`."""
    forward, backward = trellis.forward, trellis.backward
    _add(counts.start, 0, _times(_row(forward, 0), _row(backward, 0)))
    for t in range(1, len(trellis.words)):
        word, after = trellis.words[t - 1], _row(backward, t)
        if word > 1:
            _add(counts.chains, word, _times(_row(trellis.stepped, t), after))
            onward = _times(_times(_row(model.chains, word), trellis.scale[t - 1]), after)
            for state in range(LANES):
                _add(counts.step, state, _times(onward, forward[t - 1, state]))
        signals = types.intp(trellis.ending[t])
        while signals:
            signal, signals = _take_lowest(signals)
            anchor = t - geometry.stop[signal]
            if trellis.jump[anchor, signal] > 1e-4:
                first = anchor + geometry.first[signal]
                mass = trellis.jump[anchor, signal]
                for at in range(first, t):
                    row = geometry.row[signal] + at - anchor
                    counts.motifs[row, trellis.short_words[at]] += mass
                left = _times(_row(forward, first), _row(model.leave, signal))
                landed = _times(_row(backward, t), _row(model.land, signal))
                _add(counts.leave, signal, _times(left, mass / _total(left)))
                _add(counts.land, signal, _times(landed, mass / _total(landed)))


@standalone
def forward_backward(
    model: Tables,
    step_back: np.ndarray,
    geometry: Geometry,
    space: Trellis,
    codes: np.ndarray,
    rows: np.ndarray,
    margin: int,
    site: int,
    odds: np.ndarray,
    counting: int,
    counts: Tables,
    places: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """Fill in the posterior of a signal at each of `places`, and add to `counts` if asked.

    A row is a start and an end in `codes`, read with `margin` unknown bases on each side, and then
    the end of the sorted `places` that it answers for.
    """
    done = 0
    for i in range(len(rows)):
        start, end, answered = rows[i, 0], rows[i, 1], rows[i, 2]
        trellis = _shortened(space, end - start + 2 * margin + max(geometry.stop))
        _read(codes[start:end], margin, geometry, trellis)
        trellis.jump[:] = 0
        _forward(model, geometry, trellis, site, odds[i])
        _backward(model, step_back, geometry, trellis)
        while done < len(places) and places[done] < answered:
            posteriors[done] = trellis.jump[places[done] - start + margin].sum()
            done += 1
        if counting:
            _count(model, geometry, trellis, counts)
