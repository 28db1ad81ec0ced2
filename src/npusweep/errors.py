"""The errors that a user can fix. The command line prints their messages without a traceback."""


class NpusweepError(Exception):
    """The base class of every error that npusweep raises on purpose."""


class ConfigError(NpusweepError, ValueError):
    """A sweep file, device file or argument is wrong, so nothing was run."""


class ModelError(NpusweepError):
    """A model can't be loaded, frozen or simulated. The other models of a sweep are not affected."""


def cause_of(error: BaseException) -> str:
    """Return an exception's text for an `error` column, with its type unless it is npusweep's own."""
    return str(error) if isinstance(error, NpusweepError) else f"{type(error).__name__}: {error}"
