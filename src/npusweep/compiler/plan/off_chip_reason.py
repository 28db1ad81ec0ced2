"""The reasons why an activation is not in SRAM."""

from enum import StrEnum


class OffChipReason(StrEnum):
    """Each value is a clause about the activation, which a report can put after "because"."""

    NO_ROOM = "the SRAM has no room for it"
    # The activation would fit, but weights make better use of the room, or the toolchain ends every cascade
    # off chip.
    OTHER_USES = "the plan needs the SRAM for other buffers"
    NONE_ON_CHIP = "the device keeps no activation on chip"
    FOR_THE_HOST = "the host uses it and can't reach the SRAM"
    WITH_INPUTS = "the toolchain keeps it in the same memory as the model's inputs"
    BETWEEN_CONTEXTS = "it passes from one context to another"
