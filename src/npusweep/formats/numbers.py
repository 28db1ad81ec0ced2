"""Figures in sentences."""

from decimal import Decimal


def rounded(value: float, digits: int = 3) -> str:
    """At most this many significant digits, without trailing zeros, and never with an exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):,f}"
