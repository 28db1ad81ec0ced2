"""The errors that a user can fix. The command line prints their messages without a traceback."""


class NpusweepError(Exception):
    """The base class of every error that npusweep raises on purpose."""


class ConfigError(NpusweepError, ValueError):
    """A sweep file, device file or argument is wrong, so nothing was run."""


class ModelError(NpusweepError):
    """A model can't be loaded, frozen or simulated. The other models of a sweep are not affected."""
