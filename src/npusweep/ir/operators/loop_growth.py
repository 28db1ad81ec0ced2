"""Follow the sizes of a Loop's state across iterations, given static shapes and a known iteration count."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from npusweep.ir.operators.sequences import MAX_PARTS, any_part, sequence_like, sequence_of
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Fact

# State that grows steadily is extrapolated. Other state is followed up to this many iterations or elements.
MAX_FOLLOWED_PASSES = 256
_MAX_ELEMENTS = 2**40


class Growth(NamedTuple):
    """The shapes of a Loop's state over its iterations. `final` is the state after the loop."""

    final: list[Fact]
    # The body's scan outputs, in the iteration that starts from the largest state.
    scanned: list[Fact]
    # The indices of the loop-carried values whose shapes change.
    changing: list[int]
    # The state before each iteration that was followed, and then the state after the loop.
    states: list[list[Fact]]
    # Whether the state was still growing at the last iteration followed, so that these sizes are too small.
    is_unfinished: bool


def follow(initial: Sequence[Fact], passes: int, body: Callable[[list[Fact]], list[Fact]]) -> Growth:
    """Follow the shapes of a Loop's state from `initial` through all of its iterations.

    `body` takes a state, and returns the next state followed by the scan outputs. It is called last with the
    largest state.
    """
    latest: list[list[Fact]] = []

    def step(state: list[Fact]) -> list[Fact]:
        if not latest or latest[0] != state:
            latest[:] = state, [fact._replace(content=None) for fact in body(state)]
        return latest[1][: len(state)]

    # The state before each iteration, and then the state after the loop.
    states = [[fact._replace(content=None) for fact in initial]]
    is_unfinished = False
    for done in range(min(passes, MAX_FOLLOWED_PASSES)):
        # The first iteration is left out of the trend, because the initial state is often empty.
        if done >= 3 and (last := _extrapolated(states[-3:], passes - done - 1)) is not None:
            final = step(last)
            # If the growth stops before the last iteration, as a sliding window's does, `last` is too large.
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
    """Extrapolate from three consecutive states, or return None unless every value grows by equal steps."""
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
