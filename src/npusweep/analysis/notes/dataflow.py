"""Notes on how a dataflow chip runs a network: as one pipeline, or as several contexts in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from npusweep.compiler.plan.plan import Plan


@dataclass(frozen=True, slots=True)
class OnePipeline:
    kind: Literal["one-pipeline"] = "one-pipeline"

    def __str__(self) -> str:
        return (
            "The network runs as one pipeline with several frames in flight, "
            "so `fps` is not 1000 / `latency_ms`."
        )


@dataclass(frozen=True, slots=True)
class SeveralContexts:
    count: int
    kind: Literal["several-contexts"] = "several-contexts"

    def __str__(self) -> str:
        return (
            f"The network is cut into {self.count:,} contexts, which are loaded again for each frame. "
            "A runtime that passes several frames through each context gets more than this `fps`."
        )


@dataclass(frozen=True, slots=True)
class LayersRunInParts:
    first_layer: str
    count: int
    kind: Literal["layers-run-in-parts"] = "layers-run-in-parts"

    def __str__(self) -> str:
        others = f" and {self.count - 1:,} more" if self.count > 1 else ""
        layers = f"'{self.first_layer}'{others}"
        return f"Layers that are too large for the chip are assumed to run in parts: {layers}."


DataflowNote: TypeAlias = OnePipeline | SeveralContexts | LayersRunInParts


def dataflow_notes(plan: Plan) -> Iterator[DataflowNote]:
    if plan.context_count == 1:
        yield OnePipeline()
    elif plan.contexts:
        yield SeveralContexts(plan.context_count)
    if split := [plan.groups[one.first_group].main.name for one in plan.contexts if one.parts > 1]:
        yield LayersRunInParts(split[0], len(split))
