"""Sets what Prefect and its HTTP clients read from the environment, and then imports it."""

import logging
import os
from importlib import import_module
from urllib.request import getproxies_environment

from pydantic import ValidationError

from npusweep.errors import ConfigError

_LOOPBACK = "127.0.0.1,localhost,::1"
_PROXY_KINDS = ("http", "https", "socks5", "socks5h")


def load_prefect(*, quiet: bool) -> None:
    """If `quiet`, logs go only to the server, unless the user has set a level."""
    _exempt_loopback_from_proxies()
    if quiet and "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        os.environ.setdefault("PREFECT_INTERNAL_LOGGING_LEVEL", "CRITICAL")
        logging.raiseExceptions = False  # or each batch of logs that can't be sent is reported
    try:
        import_module("prefect.context")
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join([error.title, *map(str, first["loc"])])
        raise ConfigError(f"Prefect's setting {setting} is {first['input']!r}: {first['msg']}.") from None


def _exempt_loopback_from_proxies() -> None:
    """A proxy's loopback is not ours, so it can't reach a server on this machine."""
    proxies = getproxies_environment()
    exempt = proxies.pop("no", "")
    if proxies and exempt != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(filter(None, [exempt, _LOOPBACK]))
    for scheme, url in proxies.items():
        # Prefect's client refuses such a proxy even for a server that is exempt from it.
        kind, has_kind, _ = url.partition("://")
        if scheme in ("all", "http", "https") and has_kind and kind.lower() not in _PROXY_KINDS:
            raise ConfigError(f"{scheme}_proxy: expected one of {', '.join(_PROXY_KINDS)}, not {kind}://.")
