"""Memory planning: buffers and their lifetimes, addresses, cascades and spills."""
