"""The `optimization` section of a sweep file, which says how a model is frozen and compiled."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from npusweep.errors import ConfigError
from npusweep.formats.field_types import MayBeEmpty, Text, as_list
from npusweep.formats.section import Section
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.freezing.settings import (
    CustomGraphOptimizer,
    GraphFreezingConfig,
    GraphOptimization,
    Level,
)
from npusweep.ir.precision import Precision


def _as_optional_list(value: Any) -> Any:
    return [] if value is None else as_list(value)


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
