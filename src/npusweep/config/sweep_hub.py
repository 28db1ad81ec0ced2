"""A model file on the Hugging Face Hub, as a sweep file or the command line names it."""

from pydantic import BaseModel, ConfigDict

from npusweep.errors import ConfigError

PREFIX = "hub:"
DEFAULT_FILE = "onnx/model.onnx"


class HubFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    repository: str
    file: str = DEFAULT_FILE
    revision: str | None = None

    def __str__(self) -> str:
        return f"{PREFIX}{self.repository}/{self.file}" + (f"@{self.revision}" if self.revision else "")


def hub_file(source: str) -> HubFile | None:
    """The file that `hub:OWNER/NAME[/FILE][@REVISION]` names; None for any other source."""
    if not source.strip().lower().startswith(PREFIX):
        return None
    place, _, revision = source.strip()[len(PREFIX) :].strip().partition("@")
    owner, name, file = [*place.split("/", 2), "", ""][:3]
    if not owner or not name:
        raise ConfigError("expected hub:OWNER/NAME/FILE, with @REVISION if wanted.")
    return HubFile(repository=f"{owner}/{name}", file=file or DEFAULT_FILE, revision=revision or None)
