"""The failures that a user can mend. Their messages are shown as they are, without a traceback."""


class NpusweepError(Exception):
    """Base of every error that npusweep raises on purpose."""


class ConfigError(NpusweepError, ValueError):
    """A sweep file, device file or argument is wrong, so nothing was run."""


class ModelError(NpusweepError):
    """One model can't be loaded, frozen or simulated."""
