"""Read and write the catalogue's device files, each of which inherits some keys from its family's file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from npusweep.devices.device_text import as_device_file
from npusweep.devices.evidence import Evidence

CATALOGUE = Path(__file__).resolve().parents[1] / "configs/devices"


def owners_of(name: str) -> dict[str, str]:
    """Map each of a device's fittable parameters to the file that gives its range.

    If that file is a family's, all devices of the family share one value of the parameter.
    """
    content = _content(name)
    inherited = owners_of(f"families/{content['family']}") if "family" in content else {}
    return inherited | dict.fromkeys(content.get("calibration", ()), name)


def record_value(name: str, key: str, value: object, origin: str) -> None:
    content = _content(name)
    section, _, inner = key.rpartition(".")
    (content.setdefault(section, {}) if section else content)[inner] = value
    content.setdefault("provenance", {})[key] = origin
    _write(name, content)


def record_evidence(name: str, evidence: Evidence) -> None:
    """Replace the device's file of evidence. Its name holds the seal, by which the record is found."""
    for outdated in (CATALOGUE / "evidence").glob(f"{name}.hw-*.yaml"):
        outdated.unlink()
    if evidence.seal:
        content = evidence.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        path = CATALOGUE / "evidence" / f"{name}.{evidence.seal}.yaml"
        path.write_text(as_device_file(content), encoding="utf-8")


def _content(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((CATALOGUE / f"{name}.yaml").read_text(encoding="utf-8")))


def _write(name: str, content: Mapping[str, Any]) -> None:
    # Keep these sections at the end of the file, so that newly fitted values appear among the ordinary keys.
    last = ("work_rates", "calibration", "provenance")
    ordered = dict(sorted(content.items(), key=lambda item: last.index(item[0]) if item[0] in last else -1))
    (CATALOGUE / f"{name}.yaml").write_text(as_device_file(ordered), encoding="utf-8")
