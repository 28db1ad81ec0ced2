"""The layouts that each category of operator accepts, both in a model and in a hand-written `LayoutPlan`."""

from collections.abc import Collection, Sequence

from npusweep.devices.data_layout import DataLayout
from npusweep.ir.operators.kinds import Category

PLAIN_LAYOUTS = (DataLayout.NHWC, DataLayout.NCHW)
# These categories work on neighbouring pixels, so they accept only their unit's native layouts.
WINDOWED: frozenset[Category | None] = frozenset({"convolution", "pooling", "resize"})


class LayoutRules:
    """The layout rules of one unit, whose native `layouts` are listed in order of preference.

    Every layout that the rules return is the one for rank 4.
    """

    def __init__(self, layouts: Sequence[DataLayout], element_bytes: int) -> None:
        self.native = list(dict.fromkeys(layout.at_rank(4) for layout in layouts))
        self.every = list(dict.fromkeys((*self.native, *PLAIN_LAYOUTS)))
        self._element_bytes = element_bytes

    def accepted(
        self, category: Category | None, channel_counts: Collection[int] = (), channel_shift: int = 0
    ) -> list[DataLayout]:
        """Return the layouts that a category of operator accepts.

        A softmax or a normalisation is assumed to work over the channels. For a copy, `channel_counts` has
        each of its tensors' channel counts, and `channel_shift` is the channel at which the copy starts.
        """
        if category in WINDOWED:
            return self.native
        if category in ("softmax", "normalization"):
            return [layout for layout in self.every if not layout.channels_first or layout in self.native]
        if category == "movement":
            # A blocked layout can join, split or shift channels only at the boundaries of its blocks.
            cuts = [*(channel_counts if len(set(channel_counts)) > 1 else ()), channel_shift]
            blocks = {layout: layout.block_channels(self._element_bytes) for layout in self.every}
            return [layout for layout in self.every if all(cut % blocks[layout] == 0 for cut in cuts)]
        return self.every

    def through_view(self, *, keeps_channels: bool, keeps_rows: bool) -> list[DataLayout]:
        """Return the layouts in which a reshape moves no data.

        The list is empty if only the model's order works.
        """
        if not keeps_channels:
            return []
        # NHCWB16 forms its blocks row by row, so it doesn't survive a reshape that changes the rows.
        return [layout for layout in self.every if keeps_rows or layout is not DataLayout.NHCWB16]
