"""Give a sweep's name to the runs that it made before runs had names.

Such a run doesn't say which sweep file it came from. A name lets `keep_runs` delete the run, so a sweep takes
only the runs that had exactly its pairs and settings, and its own model files.
"""

import warnings
from collections import defaultdict
from pathlib import Path

from npusweep.results.manifest import Manifest, write_series
from npusweep.results.output_folder import OutputFolder
from npusweep.results.run_index import outline_of


def name_earlier_runs(out: OutputFolder, run: Manifest) -> None:
    """Call it with the output folder locked."""
    outline = outline_of(run)
    by_sources: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    same_content = set()
    for folder, indexed in out.runs():
        if indexed.series is None and indexed.outline == outline and (stored := out.reader.read(folder)):
            sources = tuple(stored.manifest.model_sources.values())
            by_sources[sources].append(folder)
            if stored.manifest.model_hashes == run.model_hashes:
                same_content.add(sources)
    own_sources = tuple(run.model_sources.values())
    # If the project has moved since, the content of its models tells which paths were its own.
    for sources in {own_sources} & by_sources.keys() or same_content:
        for folder in by_sources[sources]:
            try:
                write_series(folder, run)
            except OSError as error:
                warnings.warn(
                    f"{folder}: could not be given its sweep's name: {error.strerror}", stacklevel=2
                )
        out.reader.forget_parsed_runs()
