"""The layouts of a tensor: the orders in which its elements can be stored in memory."""

from enum import StrEnum


class DataLayout(StrEnum):
    """The order of a tensor's elements in memory. `Auto` leaves the choice to the layout planner."""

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
        # These are attributes and not properties, because planning reads them millions of times.
        self.channels_first = name in ("NCL", "NCHW", "NCDHW")
        self.channels_last = name in ("NLC", "NHWC", "NDHWC")
        self.blocked = name in ("NHCWB16", "NC1HWC0", "NC1HWC2")
        # The rank of the tensors that the layout is for. It is None for blocked layouts and `Auto`, which
        # suit any rank.
        self.rank = len(name) if self.channels_first or self.channels_last else None

    def block_channels(self, element_bytes: int) -> int:
        """Return the multiple to which this layout pads the number of channels."""
        return _BLOCK_CHANNELS.get(self) or max(1, _BLOCK_BYTES.get(self, 1) // element_bytes)

    def at_rank(self, rank: int) -> "DataLayout":
        """Return the layout of the same family for rank 3, 4 or 5, such as NLC for NHWC at rank 3."""
        if self.channels_first:
            return _CHANNELS_FIRST[rank]
        return _CHANNELS_LAST[rank] if self.channels_last else self


_CHANNELS_FIRST = {3: DataLayout.NCL, 4: DataLayout.NCHW, 5: DataLayout.NCDHW}
_CHANNELS_LAST = {3: DataLayout.NLC, 4: DataLayout.NHWC, 5: DataLayout.NDHWC}
_BLOCK_CHANNELS = {DataLayout.NHCWB16: 16}
_BLOCK_BYTES = {DataLayout.NC1HWC0: 32, DataLayout.NC1HWC2: 16}

# The ranks of the tensors that have a layout. Vectors, matrices and tensors of more than five axes have none.
LAYOUT_RANKS = frozenset(_CHANNELS_FIRST)
