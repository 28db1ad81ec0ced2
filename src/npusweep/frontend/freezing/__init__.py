"""Freezing turns an exported model into an optimised inference graph, and verifies its outputs."""
