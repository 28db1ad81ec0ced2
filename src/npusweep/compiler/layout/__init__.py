"""Choosing a memory layout for every tensor."""
