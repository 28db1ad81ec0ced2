"""Everything that is needed to prepare one model under one variant."""

from dataclasses import dataclass

from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.frontend.freezing.plugins.discovery import BUILT_IN


@dataclass(frozen=True)
class ModelJob:
    """The request to prepare one model under one variant: to load, freeze, verify and lower it."""

    spec: ModelSpec
    variant: str
    settings: Settings
    verify: bool
    import_folders: tuple[str, ...] = ()
    # The keys of `settings` that the model's entry can't change.
    fixed_keys: tuple[str, ...] = ()

    @property
    def has_plugin(self) -> bool:
        """Whether any of its custom optimisers is not npusweep's own."""
        return any(entry.optimizer.name not in BUILT_IN for entry in self.settings.custom_optimizers)
