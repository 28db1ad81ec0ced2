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
    # Extra folders to import plug-ins from.
    import_folders: tuple[str, ...] = ()
    # The keys of `settings` that the variant or the command line sets, which the model's entry can't
    # override.
    fixed_keys: tuple[str, ...] = ()

    @property
    def has_plugin(self) -> bool:
        """Return whether the model uses any plug-in that is not built into npusweep."""
        return any(entry.optimizer.name not in BUILT_IN for entry in self.settings.custom_optimizers)
