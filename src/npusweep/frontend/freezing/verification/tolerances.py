"""Compare an output of the frozen model with that of the original, within a tolerance for its type."""

import math
from typing import Any

import numpy as np

# The tolerances for each size of float in bytes: the error allowed relative to each element, and the error
# allowed relative to the output's largest element.
_TOLERANCES = {2: (1e-2, 4e-3), 4: (1e-4, 2e-5), 8: (1e-6, 1e-7)}


def excess(expected: Any, actual: Any) -> float:
    """Return the largest error as a multiple of the tolerance, so that at most 1 means agreement.

    The result is infinite if the types, shapes, integer values, NaNs or infinities differ.
    """
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        return excess(
            np.array([*expected.values()], np.float32), np.array([actual[k] for k in expected], np.float32)
        )
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return max(map(excess, expected, actual), default=0.0)
    if not isinstance(expected, np.ndarray) or not isinstance(actual, np.ndarray):
        return 0.0 if expected is None and actual is None else math.inf
    if expected.shape != actual.shape or expected.dtype != actual.dtype:
        return math.inf
    if expected.dtype.kind != "f":
        return 0.0 if np.array_equal(expected, actual) else math.inf
    finite = np.isfinite(expected)
    if not np.array_equal(expected[~finite], actual[~finite], equal_nan=True):
        return math.inf
    wanted, got = expected[finite].astype(np.float64), actual[finite].astype(np.float64)
    if not np.isfinite(got).all():
        return math.inf
    relative, of_largest = _TOLERANCES[expected.dtype.itemsize]
    allowed = (
        relative * np.abs(wanted) + of_largest * np.abs(wanted).max(initial=0) + np.finfo(expected.dtype).tiny
    )
    with np.errstate(over="ignore"):
        return float((np.abs(wanted - got) / allowed).max(initial=0))


def describe_difference(expected: Any, actual: Any) -> str:
    """Describe a mismatch, as a phrase that completes the sentence "output 'y' differs ..."."""
    if not isinstance(expected, np.ndarray) or not isinstance(actual, np.ndarray):
        return "in its items"
    if expected.shape != actual.shape or expected.dtype != actual.dtype:
        return (
            f"in type or shape ({actual.dtype}{list(actual.shape)}, "
            f"not {expected.dtype}{list(expected.shape)})"
        )
    if expected.dtype.kind != "f":
        return f"in {np.count_nonzero(expected != actual):,} of {expected.size:,} elements"
    finite = np.isfinite(expected)
    same_gaps = np.array_equal(expected[~finite], actual[~finite], equal_nan=True)
    if not same_gaps or not np.isfinite(actual[finite]).all():
        return "in its NaNs or infinities"
    wanted = expected[finite].astype(np.float64)
    error, largest = np.abs(wanted - actual[finite]).max(), np.abs(wanted).max()
    return f"by up to {error:.3g} (its largest value was {largest:.3g})"


def is_informative(output: Any) -> bool:
    """Return whether agreement on this output is evidence: the output is neither all NaN nor uniform."""
    if not isinstance(output, np.ndarray) or output.dtype.kind != "f":
        return True
    finite = output[np.isfinite(output)]
    return finite.size > 0 and (output.size == 1 or finite.size < output.size or finite.min() < finite.max())
