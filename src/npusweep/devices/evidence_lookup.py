"""Find a device's evidence: a record whose seal is the hash of its hardware and toolchain."""

from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from npusweep.devices.boards import board_of, on_board
from npusweep.devices.device import Device
from npusweep.devices.evidence import CheckedOn, Evidence
from npusweep.devices.seal import matching_seals, seal_of
from npusweep.formats.yaml_file import read_yaml

# Each file here is named DEVICE.SEAL.yaml. Only the seal is used to find it.
EVIDENCE_FOLDER = Path(str(resources.files("npusweep.configs.devices"))) / "evidence"


def holding_evidence(device: Device, records: Iterable[Evidence]) -> Evidence | None:
    """Return the first of the records that holds for the device, or None if none does.

    A record without a seal is taken at its word. A record also holds on another board with the same chip.
    The record that is returned names the board that was checked, and has the seal of the chip on that board.
    """
    for record in records:
        if record.kind == "unvalidated":
            continue
        # A record that was typed need only give the keys in which its board differs from the device.
        board = record.board if record.seal else board_of(device) | (record.board or {})
        reference = on_board(device, board)
        for seal, precision in matching_seals(reference):
            if (record.seal or seal).strip().casefold() == seal:
                checked = record.checked_on or CheckedOn()
                checked = checked.model_copy(update={"precisions": checked.precisions or (precision,)})
                return record.model_copy(
                    update={"seal": seal_of(reference), "checked_on": checked, "board": board_of(reference)}
                )
    return None


def catalogue_evidence(device: Device) -> Evidence | None:
    """Return the catalogue's record for this hardware and toolchain, whatever the device is called."""
    paths = (path for seal, _ in matching_seals(device) for path in EVIDENCE_FOLDER.glob(f"*.{seal}.yaml"))
    return holding_evidence(device, (read_yaml(path).validate(Evidence) for path in paths))


def with_checked_evidence(device: Device) -> Device:
    """Return the device with its own record if that still holds, and otherwise as unvalidated."""
    record = device.evidence
    is_complete = record.board and record.checked_on and record.checked_on.precisions
    if record.kind == "unvalidated" or (is_complete and record.seal == seal_of(device)):
        return device
    lost = Evidence(lost_because="its hardware was edited after its `accuracy` was recorded")
    return device.model_copy(update={"evidence": holding_evidence(device, [record]) or lost})
