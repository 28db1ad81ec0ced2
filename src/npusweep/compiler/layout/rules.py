"""Which layouts each category of operator accepts. Models and plans written by hand both go by this."""

from collections.abc import Collection, Sequence

from npusweep.devices.data_layout import DataLayout
from npusweep.ir.operators.kinds import Category

PLAIN_LAYOUTS = (DataLayout.NHWC, DataLayout.NCHW)
# These work on neighbouring pixels, so they take only the layouts that their unit is built for.
WINDOWED: frozenset[Category | None] = frozenset({"convolution", "pooling", "resize"})


class LayoutRules:
    """The rules of one unit, whose `layouts` are in order of preference. Answers are for four axes."""

    def __init__(self, layouts: Sequence[DataLayout], element_bytes: int) -> None:
        self.native = list(dict.fromkeys(layout.at_rank(4) for layout in layouts))
        self.every = list(dict.fromkeys((*self.native, *PLAIN_LAYOUTS)))
        self._element_bytes = element_bytes

    def accepted(
        self, category: Category | None, channel_counts: Collection[int] = (), channel_shift: int = 0
    ) -> list[DataLayout]:
        """A softmax or a normalisation is taken to be over the channels.

        For a copy, `channel_counts` are those of its tensors, and `channel_shift` is where it starts.
        """
        if category in WINDOWED:
            return self.native
        if category in ("softmax", "normalization"):
            return [layout for layout in self.every if not layout.channels_first or layout in self.native]
        if category == "movement":
            # Channels can be joined, cut or shifted only between whole blocks.
            cuts = [*(channel_counts if len(set(channel_counts)) > 1 else ()), channel_shift]
            blocks = {layout: layout.block_channels(self._element_bytes) for layout in self.every}
            return [layout for layout in self.every if all(cut % blocks[layout] == 0 for cut in cuts)]
        return self.every

    def through_view(self, *, keeps_channels: bool, keeps_rows: bool) -> list[DataLayout]:
        """Those that a change of shape leaves as they are; none if only the model's own order will do."""
        if not keeps_channels:
            return []
        # Blocks of NHCWB16 are cut row by row, so they don't survive a change of rows.
        return [layout for layout in self.every if keeps_rows or layout is not DataLayout.NHCWB16]
