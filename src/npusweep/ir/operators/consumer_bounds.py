"""Find upper bounds on unknown sizes from their consumers, which could not run at any larger size."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import Call, NotKnownError


def bounds_on_symbols(calls: Iterable[Call]) -> dict[str, int]:
    """Return the largest value that each named size can have if all of these nodes are to run."""
    most: dict[str, int] = {}
    for call in calls:
        try:
            groups = list(_matching_sizes(call))
        except (NotKnownError, IndexError, ValueError):
            continue
        for group in groups:
            fixed = [size for size in group if isinstance(size, int)]
            for size in group if fixed else ():
                if isinstance(size, dims.Symbol) and len(size.names) == 1:
                    limit = fixed[0] // size.factor
                    most[size.names[0]] = min(limit, most.get(size.names[0], limit))
    return most


def _matching_sizes(call: Call) -> Iterator[list[Dim]]:
    """Yield groups of sizes that the node needs to be equal. A broadcast symbolic size may also be 1."""
    op = "" if call.node.domain else call.node.op_type
    if Trait.BROADCASTS in entry_of(op).traits:
        for sizes in zip_longest(*map(reversed, call.shapes()), fillvalue=1):
            yield [size for size in sizes if size != 1]
    elif op == "Concat":
        columns = enumerate(zip(*call.shapes(), strict=True))
        yield from (list(sizes) for axis, sizes in columns if axis != call.axis())
    elif op == "MatMul":
        yield [call.shape(0)[-1], call.shape(1)[-2:][0]]
    elif op == "Reshape" and (call.array(1) > 0).all():
        yield [dims.product(call.shape()), int(call.array(1).prod())]
