"""Expansions, which write a composite operator (Attention, FusedConv and so on) out as basic operators."""
