"""Write a fit's results into a catalogue file, which keeps the keys that it leaves to its family."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from npusweep.devices.accuracy import Accuracy
from npusweep.devices.catalogue import as_device_file

CATALOGUE = Path(__file__).resolve().parents[1] / "configs/devices"


def record_fit(
    name: str, values: Mapping[str, float], origins: Mapping[str, str], accuracy: Accuracy | None = None
) -> None:
    path = CATALOGUE / f"{name}.yaml"
    content = yaml.safe_load(path.read_text(encoding="utf-8"))
    for key, value in values.items():
        section, _, inner = key.rpartition(".")
        (content.setdefault(section, {}) if section else content)[inner] = value
        content["provenance"][key] = origins[key]
    if accuracy and (record := accuracy.model_dump(exclude_defaults=True)):
        content["accuracy"] = record
    path.write_text(as_device_file(content), encoding="utf-8")
