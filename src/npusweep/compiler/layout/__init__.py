"""Choose a memory layout for every tensor."""
