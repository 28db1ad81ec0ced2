"""The size of a tensor in each layout."""

from typing import NamedTuple

from npusweep.devices.data_layout import DataLayout


class Extent(NamedTuple):
    """The dimensions of a tensor that matter to a layout.

    `positions` is the product of the axes other than the batch and the channels.
    """

    batch: int
    channels: int
    positions: int
    element_bytes: int

    @property
    def elements(self) -> int:
        return self.batch * self.channels * self.positions

    def bytes_in(self, layout: DataLayout | None) -> int:
        """Return the tensor's size in a layout. A blocked layout pads the channels to whole blocks."""
        channels = self.channels
        if layout is not None and layout.blocked and self.positions > 1:
            channels += -channels % layout.block_channels(self.element_bytes)
        return self.batch * channels * self.positions * self.element_bytes

    def same_bytes(self, first: DataLayout, second: DataLayout) -> bool:
        """Return whether the two layouts put every element of this tensor at the same address."""
        return self._order(first) == self._order(second)

    def _order(self, layout: DataLayout) -> object:
        if self.positions == 1 or self.elements == 0:
            return "channels-last"
        if layout.blocked:
            block = layout.block_channels(self.element_bytes)
            return "channels-last" if self.channels == block else (layout is DataLayout.NHCWB16, block)
        return "channels-last" if layout.channels_last or self.channels == 1 else "channels-first"
