"""Format numbers for use in messages."""

from decimal import Decimal


def rounded(value: float, digits: int = 3) -> str:
    """Format a number with at most `digits` significant digits, no trailing zeros and no exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):,f}"
