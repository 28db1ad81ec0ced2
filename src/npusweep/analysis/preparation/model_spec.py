"""The description of one model to prepare: its source, its shapes, its budget and its own settings."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from npusweep.analysis.budget import Budget
from npusweep.frontend.loading.model_sources import HubFile
from npusweep.ir.llm import Llm, LlmStep
from npusweep.ir.precision import Precision


class ModelSpec(BaseModel):
    """One model of a sweep, with its options.

    `source` is `builtin:NAME`, `hub:...`, or an absolute path, which need not exist.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    source: str
    inputs: dict[str, tuple[int, ...]] = {}
    dims: dict[str, int] = {}
    sizes: dict[str, tuple[int, ...]] = {}  # the shapes of tensors whose size depends on the data
    samples: str | None = None  # the absolute path of a file of sample inputs
    zero_weights: float | None = None
    io_layouts: Literal["model", "free"] = "model"
    precision: Precision | None = None  # a variant that sets a precision overrides this one
    llm: LlmStep | None = None
    budget: Budget = Budget()
    hub: HubFile | None = None  # the Hub file to download; None once it is downloaded
    devices: tuple[str, ...] | None = None  # the devices to run the model on; None means all
    # The keys that the model's own `optimization` section sets. `Sweep.settings_of` merges them in.
    optimization: dict[str, Any] = {}

    def is_meant_for(self, device: str) -> bool:
        return self.devices is None or device in self.devices

    def moved_to(self, replaced: Mapping[str, Sequence[str]]) -> "ModelSpec":
        """Return the model with its `devices` and budget transferred to a new set of devices.

        `replaced` maps each new device to the sweep's devices that it replaces. A new device gets the
        strictest of their limits. A new device that replaces none runs every model.
        """
        budget = self.budget
        for name, old in replaced.items():
            if old and name not in old:
                budget = budget.taken_over(name, [one for one in old if self.is_meant_for(one)])
        targets = (name for name, old in replaced.items() if not old or any(map(self.is_meant_for, old)))
        return self.model_copy(update={"budget": budget, "devices": self.devices and tuple(targets)})

    def downloaded_to(self, path: str) -> "ModelSpec":
        return self.model_copy(update={"source": path, "hub": None})

    def as_llm(self, llm: Llm | None) -> "tuple[ModelSpec, ...]":
        """Return the models `NAME/prefill` and `NAME/decode`, or only this model if `llm` is None."""
        if llm is None:
            return (self,)
        return tuple(
            self.model_copy(update={"name": f"{self.name}/{step.phase}", "llm": step}) for step in llm.steps
        )
