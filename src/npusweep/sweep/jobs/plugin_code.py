"""Hash the source code of plug-ins, so that a comparison of runs can tell that a plug-in was edited.

Imports are followed by parsing the source. None of the code is run.
"""

import ast
import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path

from npusweep.analysis.preparation.settings import Settings
from npusweep.frontend.freezing.plugins.discovery import BUILT_IN, ENTRY_POINT_GROUP, importing_from


@dataclass(frozen=True)
class PluginCode:
    sha256: str
    # The files whose content went into the hash.
    files: tuple[Path, ...]


def plugin_code(settings: Settings, import_folders: Sequence[str]) -> PluginCode | None:
    """Hash the plug-ins' modules and everything that they import. Return None if all plug-ins are built in.

    An installed library is hashed by its version instead of its source.
    """
    names = (entry.optimizer.name for entry in settings.custom_optimizers)
    pending = [module for name in names for module in _modules_named(name)]
    if not pending:
        return None
    own_packages = {module.partition(".")[0] for module in pending}
    found: dict[str, str] = {}
    files = []
    invalidate_caches()
    with importing_from([*import_folders, str(Path.cwd())]):
        while pending:
            module = pending.pop()
            package = module.partition(".")[0]
            if not package or module in found or package in (*sys.stdlib_module_names, "npusweep"):
                continue
            found[module] = ""
            pending.append(module.rpartition(".")[0])
            spec = _find(module)
            if spec is None or spec.origin is None or not (path := Path(spec.origin)).is_file():
                continue
            if package not in own_packages and is_installed(path):
                found[module] = _installed_versions(package)
                continue
            files.append(path)
            source = path.read_bytes()
            found[module] = hashlib.sha256(source).hexdigest()
            pending += _imports(source, module if path.stem == "__init__" else module.rpartition(".")[0])
    return PluginCode(hashlib.sha256(repr(sorted(found.items())).encode()).hexdigest(), tuple(files))


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _modules_named(name: str) -> list[str]:
    if name in BUILT_IN:
        return []
    if ":" in name:
        return [name.partition(":")[0]]
    return [entry.module for entry in metadata.entry_points(group=ENTRY_POINT_GROUP, name=name)]


def _find(module: str) -> ModuleSpec | None:
    """Find a module as `importlib.util.find_spec` does, but without importing or using `sys.modules`."""
    package, *parts = module.split(".")
    spec = next(filter(None, (finder.find_spec(package, None) for finder in sys.meta_path)), None)
    for part in parts:
        if spec is None or spec.submodule_search_locations is None:
            return None
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations))
    return spec


def _imports(source: bytes, package: str) -> Iterator[str]:
    """Yield every imported name that may be a module, including those of imports inside functions."""
    with suppress(SyntaxError, ValueError):  # the imports of compiled or broken code can't be followed
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in node.names)


_distributions = cache(metadata.packages_distributions)


def _installed_versions(package: str) -> str:
    return repr(sorted(map(metadata.version, _distributions().get(package, ()))))
