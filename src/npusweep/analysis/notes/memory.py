"""Notes on whether a model fits the device's memories. `capacity` decides which of them apply."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

_KIB, _MIB = 1 << 10, 1 << 20


@dataclass(frozen=True, slots=True)
class FlashTooSmall:
    needed_bytes: int
    flash_mib: float
    kind: Literal["flash-too-small"] = "flash-too-small"

    def __str__(self) -> str:
        return f"weights take {self.needed_bytes / _MIB:,.1f} MiB of a {self.flash_mib:g} MiB flash"


@dataclass(frozen=True, slots=True)
class DramTooSmall:
    needed_bytes: int
    dram_mib: float
    kind: Literal["dram-too-small"] = "dram-too-small"

    def __str__(self) -> str:
        return f"the model takes {self.needed_bytes / _MIB:,.1f} MiB of a {self.dram_mib:g} MiB DRAM"


@dataclass(frozen=True, slots=True)
class SramTooSmall:
    """The activations overflow the SRAM of a device that has no DRAM."""

    needed_bytes: int
    sram_kib: float
    # True if the plan puts the overflow off chip. False if it keeps everything in an oversized arena.
    spills: bool
    kind: Literal["sram-too-small"] = "sram-too-small"

    def __str__(self) -> str:
        return f"activations take {self.needed_bytes / _KIB:,.0f} KiB of a {self.sram_kib:,g} KiB SRAM"


@dataclass(frozen=True, slots=True)
class DramMissing:
    """A tensor has to be off chip however large the SRAM is, but the device has no DRAM."""

    tensor: str
    reason: str
    kind: Literal["dram-missing"] = "dram-missing"

    def __str__(self) -> str:
        return f"`dram_mib` is 0, but '{self.tensor}' must lie off chip, because {self.reason}"


# One way in which a model doesn't fit. `str` gives a clause, which other sentences can include.
MemoryShortfall: TypeAlias = FlashTooSmall | DramTooSmall | SramTooSmall | DramMissing


@dataclass(frozen=True, slots=True)
class DoesNotFit:
    shortfalls: tuple[MemoryShortfall, ...]
    kind: Literal["does-not-fit"] = "does-not-fit"

    @property
    def explanation(self) -> str:
        return " Also, ".join(f"{one}.{_timed_as_if(one)}" for one in self.shortfalls)

    def __str__(self) -> str:
        return f"Doesn't fit: {self.explanation}"


def _timed_as_if(shortfall: MemoryShortfall) -> str:
    """Return a sentence on what the latency assumes in spite of the shortfall, or "" if it is unaffected."""
    match shortfall:
        case DramMissing():
            return " The latency assumes that the device has DRAM for that tensor."
        case SramTooSmall(spills=True):
            return " The latency assumes that the rest can go off chip."
        case SramTooSmall():
            return " The latency assumes that each layer gets the least SRAM that it needs."
    return ""


@dataclass(frozen=True, slots=True)
class FitUnknown:
    """The model uses a memory whose size the device doesn't give. Any one of `missing_keys` would give it."""

    missing_keys: tuple[str, ...]
    kind: Literal["fit-unknown"] = "fit-unknown"

    @property
    def explanation(self) -> str:
        return f"the device has no {' or '.join(f'`{key}`' for key in self.missing_keys)}."

    def __str__(self) -> str:
        return f"Whether the model fits is not known: {self.explanation}"


@dataclass(frozen=True, slots=True)
class NoMinimumSram:
    # True on a dataflow chip that no amount of SRAM would let hold the network in one context.
    needs_several_contexts: bool
    kind: Literal["no-minimum-sram"] = "no-minimum-sram"

    def __str__(self) -> str:
        reason = (
            "the network would take several contexts with any amount of SRAM"
            if self.needs_several_contexts
            else "this device always keeps activations in DRAM"
        )
        return f"No minimum SRAM is given, because {reason}."


MemoryNote: TypeAlias = DoesNotFit | FitUnknown | NoMinimumSram
