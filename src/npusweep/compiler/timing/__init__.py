"""What a group of nodes costs on a device, and the timeline of a whole plan."""
