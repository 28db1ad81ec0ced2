"""Link a report to its output folder's index, and to the earlier runs that it was compared with."""

import os
import re
import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote

from npusweep.report.html.index_file import index_name
from npusweep.sweep.config.identity import Series
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.run_listing import runs_newest_first
from npusweep.sweep.runs.store import write_whole

REPORT_FILE = "report.html"

# `_LINK` matches a link to an earlier run, as the templates run_links.html and attention.html write it.
# `_END_OF_LINKS` is the last line of attention.html.
_LINK = re.compile(r'<a class="earlier" href="\.\./([^/"]+)/report\.html[^"]*">(.*?)</a>', re.DOTALL)
_END_OF_LINKS = "<!-- No link to another run follows. -->"


@dataclass(frozen=True)
class RunLinks:
    """The links from one report to other pages.

    The defaults suit a report that is outside any output folder and was not compared with another run.
    """

    index: str | None = None
    # The address of each earlier run's report, by the run's name. A run without a report is left out.
    reports: Mapping[str, str] = field(default_factory=dict)
    # The suffix of a pair's anchor in the index. It tells apart several series that have the same pair.
    series_suffix: str = ""


def links_of(manifest: Manifest, folders: Mapping[str, Path], out: OutputFolder) -> RunLinks:
    """Return the links for a report that lies one folder below `out`.

    The same relative links work from the run's own folder and from `latest`.
    """
    used = {manifest.compared_with, *(change.compared_with for change in manifest.changes)}
    linked = {name: folder for name, folder in folders.items() if name in used and has_report(folder)}
    index = index_name(out.path)
    is_shared = any(run.series not in (None, manifest.series) for _, run in out.runs())
    return RunLinks(
        index and f"../{index}",
        {name: _address(folder / REPORT_FILE, out.path) for name, folder in linked.items()},
        series_suffix(manifest.series) if is_shared else "",
    )


def series_suffix(series: Series) -> str:
    return f"/{quote(str(series), safe='')}"


def has_report(folder: Path) -> bool:
    try:
        return (folder / REPORT_FILE).is_file()
    except OSError:  # for example, the folder belongs to another user
        return False


def _address(report: Path, out: Path) -> str:
    """Return the URL of an earlier report.

    The URL is relative if the report is inside the output folder and absolute otherwise, so that links
    survive moving the output folder.
    """
    report = report.resolve()
    if report.is_relative_to(out.resolve()):
        return f"../{url_path(report.relative_to(out.resolve()))}"
    return report.as_uri()


def url_path(path: Path) -> str:
    return quote(os.fsencode(path))


def failure_anchor(key: PairKey) -> str:
    """Return the HTML anchor of a failed pair's error, since such a pair has no section of its own."""
    return "/".join(["failed", *(quote(name, safe="") for name in key)])


def unlink_pruned(out: Path, names: Collection[str]) -> None:
    """Turn the remaining reports' links to the pruned runs `names` into plain text.

    The caller must hold the output folder's lock. A failure only gives a warning.
    """
    for folder in runs_newest_first(out) if names else ():
        report = folder / REPORT_FILE
        try:
            with suppress(FileNotFoundError, UnicodeDecodeError):
                _unlink(out, report, names)
        except OSError as error:
            warnings.warn(f"{report}: may still link to a pruned run: {error.strerror}", stacklevel=2)


def _unlink(out: Path, report: Path, names: Collection[str]) -> None:
    if any(name in names for name, _ in _LINK.findall(_head(report))):
        page = _LINK.sub(
            lambda link: f"{link[2]} (pruned)" if link[1] in names else link[0], report.read_bytes().decode()
        )
        write_whole(out, report, page.encode())


def _head(report: Path) -> str:
    """Read a report only as far as it can have links to other runs, since it may be tens of megabytes."""
    with report.open(encoding="utf-8") as file:
        return "".join(takewhile(lambda line: _END_OF_LINKS not in line, file))
