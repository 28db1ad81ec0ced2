"""Divide and round integers upwards, for sizes that come in whole blocks."""


def ceil_div(amount: int, step: int) -> int:
    return -(-amount // step)


def round_up(amount: int, step: int) -> int:
    return -(-amount // step) * step
