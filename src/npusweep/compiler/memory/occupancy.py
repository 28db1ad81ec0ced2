"""Track the bytes in use while each group runs.

The counts are kept in a segment tree, so adding a long-lived buffer is as quick as adding a short-lived one.
"""


class Occupancy:
    def __init__(self, group_count: int) -> None:
        # Node 1 is the root, and node n has the children 2n and 2n + 1. The leaves are the groups, with an
        # unused one on either side.
        self._first_leaf = 1 << (group_count + 1).bit_length()
        # For each node, `_added` has the bytes that were added to all groups under it. `_most` has the peak
        # among those groups, counting only what was added at this node or below.
        self._added = [0] * (2 * self._first_leaf)
        self._most = [0] * (2 * self._first_leaf)

    def add(self, first_group: int, last_group: int, size_bytes: int) -> int:
        """Add a buffer, and return the peak of the bytes in use during its lifetime."""
        added, most = self._added, self._most
        # Climb from the two leaves just outside the lifetime. Until the two paths meet, the siblings on their
        # inner sides together cover exactly the lifetime.
        left, right = self._first_leaf + first_group, self._first_leaf + last_group + 2
        left_peak = right_peak = -1
        while left > 1:
            if right - left > 1:
                if not left & 1:
                    added[left + 1] += size_bytes
                    most[left + 1] += size_bytes
                    left_peak = max(left_peak, most[left + 1])
                if right & 1:
                    added[right - 1] += size_bytes
                    most[right - 1] += size_bytes
                    right_peak = max(right_peak, most[right - 1])
            left, right = left >> 1, right >> 1
            most[left] = added[left] + max(most[2 * left], most[2 * left + 1])
            if left != right:
                most[right] = added[right] + max(most[2 * right], most[2 * right + 1])
            if left_peak >= 0:
                left_peak += added[left]
            if right_peak >= 0:
                right_peak += added[right]
        return max(left_peak, right_peak)
