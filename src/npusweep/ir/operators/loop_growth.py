"""The sizes of a Loop's state from pass to pass, where all shapes are fixed and the passes are counted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from npusweep.ir.operators.sequences import MAX_PARTS, any_part, sequence_like, sequence_of
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Fact

# State that grows steadily is extrapolated. Any other is followed for this many passes, or up to this size.
MAX_FOLLOWED_PASSES = 256
_MAX_ELEMENTS = 2**40


class Growth(NamedTuple):
    final: list[Fact]
    # The body's other outputs, in the pass that starts from the largest state.
    scanned: list[Fact]
    # The positions of the values whose shapes change.
    changing: list[int]
    # The state before each pass that was followed, and last of all that after the loop.
    states: list[list[Fact]]
    # Whether the state was still growing when it was no longer followed, so that the sizes are too small.
    is_unfinished: bool


def follow(initial: Sequence[Fact], passes: int, body: Callable[[list[Fact]], list[Fact]]) -> Growth:
    """`body` gives the next state, then its other outputs. Its last call is with the largest state."""
    latest: list[list[Fact]] = []

    def step(state: list[Fact]) -> list[Fact]:
        if not latest or latest[0] != state:
            latest[:] = state, [fact._replace(content=None) for fact in body(state)]
        return latest[1][: len(state)]

    # The state before each pass, and last of all that after the loop.
    states = [[fact._replace(content=None) for fact in initial]]
    is_unfinished = False
    for done in range(min(passes, MAX_FOLLOWED_PASSES)):
        # The first pass is left out of the trend, since the initial state is often empty.
        if done >= 3 and (last := _extrapolated(states[-3:], passes - done - 1)) is not None:
            final = step(last)
            # If the trend has ended by then, as that of a sliding window does, `last` overshoots.
            states += [last if final == _extrapolated(states[-3:], passes - done) else final, final]
            break
        states.append(step(states[-1]))
        if states[-1] == states[-2] or elements(states[-1]) > _MAX_ELEMENTS:
            break
    else:
        sizes, half = list(map(elements, states)), MAX_FOLLOWED_PASSES // 2
        is_unfinished = passes > MAX_FOLLOWED_PASSES and max(sizes[half:]) > max(sizes[:half])
    largest = max(states[:-1] or states, key=elements)
    step(largest)
    changing = [at for at, fact in enumerate(largest) if any(state[at] != fact for state in states)]
    return Growth(states[-1], latest[1][len(largest) :], changing, states, is_unfinished)


def elements(state: Sequence[Fact]) -> int:
    return sum(dims.size(part.shape) or 0 for fact in state for part in fact.parts or [fact])


def _extrapolated(states: Sequence[list[Fact]], passes: int) -> list[Fact] | None:
    """The state so many passes after the last of three, if each of its values grows by equal steps."""
    facts = [_continued(first, second, third, passes) for first, second, third in zip(*states, strict=True)]
    known = [fact for fact in facts if fact is not None]
    return known if len(known) == len(facts) else None


def _continued(first: Fact, second: Fact, third: Fact, passes: int) -> Fact | None:
    if first == second == third:
        return third
    if first.parts is not None and second.parts is not None and third.parts is not None:
        added = second.parts[len(first.parts) :]
        if (second.parts, third.parts) != (first.parts + added, second.parts + added):
            return None
        if len(added) * passes > MAX_PARTS:
            return sequence_like(any_part(third))
        return sequence_of(third.parts + added * passes, added[0])
    shapes = [shape for fact in (first, second, third) if (shape := dims.static(fact.shape)) is not None]
    if len(shapes) < 3 or len(set(map(len, shapes))) > 1:
        return None
    axes = list(zip(*shapes, strict=True))
    if any(c - b != b - a for a, b, c in axes):
        return None
    return Fact(third.dtype, tuple(max(c + (c - b) * passes, 0) for _, b, c in axes))
