"""The cost of a group of nodes on a device, and the timeline of a whole plan."""
