"""Hash the data files that plug-ins read, so that a comparison of runs can name them as a change's cause.

Python's audit events reveal which files are opened. They miss native code and other processes, so the cache
doesn't rely on this hash: a model with a plug-in is prepared on every run.
"""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from threading import RLock
from types import FrameType

import npusweep
from npusweep.frontend.loading.fingerprint import file_digest
from npusweep.sweep.jobs.plugin_code import PluginCode, is_installed

# The audit events that read a file or list a folder. The first argument of each is the path.
_READS = {"open", "sqlite3.connect", "ctypes.dlopen"}
_LISTINGS = {"os.listdir", "os.scandir"}
_EVENTS = {*_READS, *_LISTINGS, "os.mkdir", "subprocess.Popen"}
_WRITES = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_NOT_DATA = tuple(
    map(os.path.realpath, (*npusweep.__path__, sysconfig.get_path("stdlib"), "/dev", "/proc", "/sys"))
)


class PluginData:
    """Records the files and folders that plug-ins read.

    Use it only in a process that ends with its job, because an audit hook can't be removed.
    """

    def __init__(self, code: PluginCode, model_files: Collection[Path]) -> None:
        self._code = code
        self._sources = {path.resolve() for path in code.files}
        # Files inside an installed plug-in's own package count as its data. Other installed files don't,
        # since their library's version is hashed.
        self._own_folders = {path.parent.resolve() for path in code.files if path.stem == "__init__"}
        # Files that are not hashed as data. Any file that the plug-in writes is added to this set.
        self._not_data = {path.resolve() for path in (*code.files, *model_files)}
        self._digests: dict[Path, str] = {}
        self._lock = RLock()
        self._is_listening = False

    def hash_with_code(self) -> str:
        """Return a hash of the plug-ins' code and data, or just the code's hash if they read no data.

        A data file is identified by its name alone, so moving its folder doesn't change the hash.
        """
        if not self._digests:
            return self._code.sha256
        data = sorted((path.name, digest) for path, digest in self._digests.items())
        return hashlib.sha256(repr((self._code.sha256, data)).encode()).hexdigest()

    @contextmanager
    def recording(self, parameters: object) -> Iterator[None]:
        """Record what the plug-ins read during the block.

        Any file that `parameters` name is recorded too, since a plug-in may pass its path to native code.
        """
        sys.addaudithook(self._on_audit_event)
        self._is_listening = True
        try:
            yield
        finally:
            self._is_listening = False
        for path in _paths_in(parameters):
            self._record_file(path)

    def _on_audit_event(self, event: str, arguments: tuple[object, ...]) -> None:
        if event not in _EVENTS:
            return
        with self._lock:
            if not self._is_listening:
                return
            self._is_listening = False  # hashing a file raises an audit event of its own
            try:
                self._record_event(event, arguments, sys._getframe().f_back)
            finally:
                self._is_listening = True

    def _record_event(self, event: str, arguments: tuple[object, ...], frame: FrameType | None) -> None:
        if (libraries := self._libraries_called(frame)) is None:
            return
        flags = arguments[2] if event == "open" else 0
        for path in _paths_in(arguments[1] if event == "subprocess.Popen" else arguments[0]):
            if event == "os.mkdir":
                if not os.path.lexists(path):
                    self._not_data.add(path)
            elif isinstance(flags, int) and flags & _WRITES:
                self._not_data.add(path)
            elif event not in _LISTINGS:
                self._record_file(path)
            elif "importlib" not in libraries:  # an import lists every folder on Python's path
                self._record_folder(path)

    def _libraries_called(self, frame: FrameType | None) -> set[str] | None:
        """Return the packages on the call stack between the plug-in and an audit event.

        Return None if the plug-in did not cause the event.
        """
        libraries: set[str] = set()
        while frame is not None:
            source = _resolved(frame.f_code.co_filename)
            if source in self._sources:
                return libraries
            if frame.f_code.co_name == "<module>" and not self._is_data(source):
                return None  # a library is reading its own files while it is being imported
            libraries.add(str(frame.f_globals.get("__name__")).partition(".")[0])
            frame = frame.f_back
        return None

    def _record_file(self, path: Path) -> None:
        with suppress(OSError, ValueError):
            if path.parent.name == "__pycache__":
                path = Path(source_from_cache(str(path)))
            if self._is_data(path) and path not in self._digests and path.is_file():
                self._digests[path] = file_digest(path).hexdigest()
                if path.suffix == ".py":  # a module imported by a computed name is plug-in code too
                    self._sources.add(path)

    def _record_folder(self, path: Path) -> None:
        with suppress(OSError):
            if self._is_data(path):
                names = sorted({entry.name for entry in path.iterdir()} - {"__pycache__"})
                # The listing is stored as "*" and not under the folder's name, so that renaming the sweep's
                # folder doesn't change the hash.
                self._digests.setdefault(path / "*", repr(names))

    def _is_data(self, path: Path) -> bool:
        if path in self._not_data:
            return False
        if is_installed(path) or any(map(path.is_relative_to, _NOT_DATA)):
            return any(map(path.is_relative_to, self._own_folders))
        return True


@cache
def _resolved(file_name: str) -> Path:
    return Path(os.path.realpath(file_name))


def _paths_in(value: object) -> Iterator[Path]:
    """Yield every string in a nested value as a resolved path."""
    if isinstance(value, str | bytes | os.PathLike):
        with suppress(OSError, ValueError, RuntimeError):  # a name too long, a NUL, a loop of links
            yield Path(os.fsdecode(value)).resolve()
    elif isinstance(value, Mapping | list | tuple):
        items: Iterable[object] = value.values() if isinstance(value, Mapping) else value
        for item in items:
            yield from _paths_in(item)
