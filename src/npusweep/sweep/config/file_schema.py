"""The schema of the sweep file as the user writes it, before paths are resolved and variants are merged."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from npusweep.analysis.budget import Budget
from npusweep.errors import ConfigError
from npusweep.formats.field_types import OneOrMore, Text, as_list
from npusweep.formats.section import Section, key_error
from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.frontend.freezing.settings import (
    CustomGraphOptimizer,
    GraphFreezingConfig,
    GraphOptimization,
    Level,
)
from npusweep.ir.llm import Llm
from npusweep.ir.precision import Precision
from npusweep.sweep.config.run_options import Caching, Comparing, Execution

T = TypeVar("T")


def _as_optional_list(value: Any) -> Any:
    return [] if value is None else as_list(value)


def _as_mapping(value: Any) -> Any:
    return {} if value is None else value


def _as_sizes(value: Any) -> Any:
    """Convert a shape written as 1,3,224,224 or 1x3x224x224, or as a single number, to a list of sizes."""
    if isinstance(value, str):
        return re.split(r"\s*[,xX×]\s*|\s+", value.strip("() "))
    return [value] if isinstance(value, int) else value


AxisSize = Annotated[int, Field(ge=0)]
WrittenShape = Annotated[tuple[AxisSize, ...], BeforeValidator(_as_sizes)]
MayBeEmpty = Annotated[T, BeforeValidator(_as_mapping)]


class OptimizerEntry(Section):
    """One item of `custom_optimizers`. Its parameters are validated once the plug-in has been found."""

    name: Text
    parameter_map: MayBeEmpty[dict[str, Any]] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data

    @property
    def optimizer(self) -> CustomGraphOptimizer:
        return CustomGraphOptimizer(self.name, self.parameter_map)


class Settings(Section):
    """The settings with which a model is frozen, compiled and simulated under one variant.

    `level` may be given as a number or a name. Validation converts it to the level's name.
    """

    level: int | str | None = "all"
    remove_training_ops: bool = True
    fold_constants: bool = True
    remove_dead_code: bool = True
    optimize_sequential_ops: bool = True
    custom_optimizers: Annotated[tuple[OptimizerEntry, ...], BeforeValidator(_as_optional_list)] = ()
    precision: Precision | None = None

    @field_validator("level", mode="before")
    @classmethod
    def _name_level(cls, level: Any) -> str:
        try:
            return GraphOptimization(level).resolved_level.name.lower()
        except ConfigError as failure:
            hint = suggestion(str(level), (stage.name.lower() for stage in Level))
            raise ValueError(f"{failure}.{hint}") from None

    @property
    def freezing(self) -> GraphFreezingConfig:
        return GraphFreezingConfig(
            remove_training_ops=self.remove_training_ops,
            fold_constants=self.fold_constants,
            remove_dead_code=self.remove_dead_code,
            optimize_sequential_ops=self.optimize_sequential_ops,
        )

    @property
    def optimization(self) -> GraphOptimization:
        return GraphOptimization(self.level)

    def overridden_by(self, variant: Self) -> Self:
        """Return a copy of these settings in which each key that `variant` sets explicitly is replaced."""
        return self.model_copy(update={key: getattr(variant, key) for key in variant.model_fields_set})

    def under_model(self, own: Mapping[str, Any], fixed_keys: Collection[str]) -> Self:
        """Return a variant's settings with `own`, a model's `optimization` section, applied on top.

        The model can't override the `fixed_keys`. If `custom_optimizers` is fixed, the model's plug-ins run
        first and then the variant's, because a variant is an experiment on top of the model's own setup.
        """
        model = Settings.model_validate(own)
        # A model's precision is left out here, because `ModelSpec.precision` holds it.
        changes = {key: getattr(model, key) for key in model.model_fields_set - {*fixed_keys, "precision"}}
        if "custom_optimizers" in fixed_keys:
            changes["custom_optimizers"] = model.custom_optimizers + self.custom_optimizers
        return self.model_copy(update=changes)


class ModelEntry(Section):
    """One item of `models`. A folder or glob in `path` makes it stand for several model files."""

    path: Text | None = None
    builtin: Text | None = None
    hub: Text | None = None
    file: Text | None = None
    revision: Text | None = None
    name: Text | None = None
    samples: Text | None = None
    zero_weights: Annotated[float, Field(ge=0, le=1)] | None = None
    io_layouts: Literal["model", "free"] = "model"
    precision: Precision | None = None
    llm: Llm | None = None
    devices: OneOrMore[Text] = ()
    optimization: MayBeEmpty[Settings] = Field(default_factory=Settings)
    budget: MayBeEmpty[Budget] = Field(default_factory=Budget)
    inputs: MayBeEmpty[dict[str, WrittenShape]] = Field(default_factory=dict)
    dims: MayBeEmpty[dict[str, AxisSize]] = Field(default_factory=dict)
    sizes: MayBeEmpty[dict[str, WrittenShape]] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, data: Any) -> Any:
        return {"path": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(source is not None for source in (self.path, self.builtin, self.hub)) != 1:
            raise ValueError("needs exactly one of `path`, `builtin` and `hub`.")
        for key in ("file", "revision"):
            if self.hub is None and getattr(self, key) is not None:
                raise key_error((key,), "goes only with `hub`.")
        if self.hub is not None and not re.fullmatch(r"[\w.-]+(/[\w.-]+)?", self.hub):
            raise key_error(
                ("hub",), "should be a repository, OWNER/NAME; the path inside it goes in `file`."
            )
        return self


class DeviceEntry(Section):
    """One item of `devices`. Its `changes` are validated later, once the base device has been loaded."""

    device: Text
    name: Text | None = None
    changes: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_typed_keys(cls, data: Any) -> Any:
        """Split an entry into the base device, the new device's name, and the remaining keys as `changes`."""
        if not isinstance(data, Mapping):
            return {"device": data}
        bases = [key for key in data if fold_key(key) in ("device", "extends", "path")]
        names = [key for key in data if fold_key(key) == "name"]
        if not bases:
            bases, names = names, []
        if len(bases) != 1 or len(names) > 1:
            raise ValueError("needs exactly one `device`: a catalogue name or a YAML file.")
        changes = {key: value for key, value in data.items() if key not in bases + names}
        return {"device": data[bases[0]], "name": data[names[0]] if names else None, "changes": changes}


class SweepFile(Section):
    """The top-level keys of a sweep file."""

    name: Annotated[Text, Field(max_length=200)] | None = None
    models: OneOrMore[ModelEntry]
    devices: OneOrMore[DeviceEntry] = ()
    optimization: MayBeEmpty[Settings] = Field(default_factory=Settings)
    variants: MayBeEmpty[dict[Text, MayBeEmpty[Settings]]] = Field(default_factory=dict)
    budget: MayBeEmpty[Budget] = Field(default_factory=Budget)
    compare: MayBeEmpty[Comparing] = Field(default_factory=Comparing)
    cache: MayBeEmpty[Caching] = Field(default_factory=Caching)
    execution: MayBeEmpty[Execution] = Field(default_factory=Execution)
    keep_runs: Annotated[int, Field(ge=1)] | None = None
