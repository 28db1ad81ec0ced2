"""Integer division that rounds up, as sizes in whole blocks need."""


def ceil_div(amount: int, step: int) -> int:
    return -(-amount // step)


def round_up(amount: int, step: int) -> int:
    return -(-amount // step) * step
