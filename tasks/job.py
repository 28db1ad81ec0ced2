"""The files through which a model's task, its child process and its pair tasks talk to each other."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from npusweep.config.sweep import ModelSpec, Settings
from npusweep.config.sweep_hub import HubFile
from npusweep.graph.compute_graph import ComputeGraph
from npusweep.results.records import ModelRecord

Content = TypeVar("Content")


@dataclass(frozen=True)
class ModelJob:
    """Everything, beside the model's content and the code, that its frozen graph depends on."""

    spec: ModelSpec
    variant: str
    settings: Settings
    verify: bool
    import_folders: tuple[str, ...] = ()


@dataclass(frozen=True)
class Download:
    """Where a Hub file now lies, or why it doesn't."""

    path: str | None = None
    error: str | None = None
    may_pass_later: bool = False


class JsonFile(Generic[Content]):
    def __init__(self, name: str, content: type[Content]) -> None:
        self._name = name
        self._adapter = TypeAdapter(content)

    def read(self, folder: Path) -> Content:
        return self._adapter.validate_json((folder / self._name).read_bytes())

    def write(self, folder: Path, content: Content) -> None:
        (folder / self._name).write_bytes(self._adapter.dump_json(content))


JOB = JsonFile("job.json", ModelJob)
RECORD = JsonFile("record.json", ModelRecord)
GRAPH = JsonFile("graph.json", ComputeGraph)
HUB_FILE = JsonFile("hub.json", HubFile)
DOWNLOAD = JsonFile("download.json", Download)
