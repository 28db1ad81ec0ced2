"""Set the environment variables that Prefect and its HTTP clients read, and then import Prefect."""

import logging
import os
from importlib import import_module
from urllib.request import getproxies_environment

from pydantic import ValidationError

from npusweep.errors import ConfigError

_LOOPBACK = "127.0.0.1,localhost,::1"
_PROXY_KINDS = ("http", "https", "socks5", "socks5h")


def load_prefect(*, quiet: bool) -> None:
    """Import Prefect. If `quiet`, its logs go only to the server, unless the user has set a log level."""
    _exempt_loopback_from_proxies()
    if quiet and "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        os.environ.setdefault("PREFECT_INTERNAL_LOGGING_LEVEL", "CRITICAL")
        logging.raiseExceptions = False  # don't print an error for each batch of logs that can't be sent
    try:
        import_module("prefect.context")
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join([error.title, *map(str, first["loc"])])
        raise ConfigError(f"Prefect's setting {setting} is {first['input']!r}: {first['msg']}.") from None


def _exempt_loopback_from_proxies() -> None:
    """Add the loopback addresses to `no_proxy`, since a proxy can't reach a server on this machine."""
    proxies = getproxies_environment()
    exempt = proxies.pop("no", "")
    if proxies and exempt != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(filter(None, [exempt, _LOOPBACK]))
    for scheme, url in proxies.items():
        # Prefect's client rejects a proxy with an unknown scheme, even if the server is exempt from proxies.
        kind, has_kind, _ = url.partition("://")
        if scheme in ("all", "http", "https") and has_kind and kind.lower() not in _PROXY_KINDS:
            raise ConfigError(f"{scheme}_proxy: expected one of {', '.join(_PROXY_KINDS)}, not {kind}://.")
