"""The orders in which a tensor can lie in memory."""

from enum import StrEnum


class DataLayout(StrEnum):
    """A memory order. `Auto` leaves the choice to the planner."""

    NCHW = "NCHW"
    NHWC = "NHWC"
    NCL = "NCL"
    NLC = "NLC"
    NCDHW = "NCDHW"
    NDHWC = "NDHWC"
    NHCWB16 = "NHCWB16"
    NC1HWC0 = "NC1HWC0"
    NC1HWC2 = "NC1HWC2"
    Auto = "Auto"

    def __init__(self, name: str) -> None:
        # Attributes, since planning asks for them millions of times.
        self.channels_first = name in ("NCL", "NCHW", "NCDHW")
        self.channels_last = name in ("NLC", "NHWC", "NDHWC")
        self.blocked = name in ("NHCWB16", "NC1HWC0", "NC1HWC2")
        # The rank that the layout is for; None for blocked layouts and `Auto`, which suit any.
        self.rank = len(name) if self.channels_first or self.channels_last else None

    def block_channels(self, element_bytes: int) -> int:
        """Channels are padded to a multiple of this."""
        return _BLOCK_CHANNELS.get(self) or max(1, _BLOCK_BYTES.get(self, 1) // element_bytes)

    def at_rank(self, rank: int) -> "DataLayout":
        """The layout of the same family for a tensor of rank 3, 4 or 5."""
        if self.channels_first:
            return _CHANNELS_FIRST[rank]
        return _CHANNELS_LAST[rank] if self.channels_last else self


_CHANNELS_FIRST = {3: DataLayout.NCL, 4: DataLayout.NCHW, 5: DataLayout.NCDHW}
_CHANNELS_LAST = {3: DataLayout.NLC, 4: DataLayout.NHWC, 5: DataLayout.NDHWC}
_BLOCK_CHANNELS = {DataLayout.NHCWB16: 16}
_BLOCK_BYTES = {DataLayout.NC1HWC0: 32, DataLayout.NC1HWC2: 16}

# Vectors and matrices have no layout to choose, and neither have tensors of more than five axes.
LAYOUT_RANKS = frozenset(_CHANNELS_FIRST)
