"""The passes that place, fuse, order and lay out a graph's nodes."""
