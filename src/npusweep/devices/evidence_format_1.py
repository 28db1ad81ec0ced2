"""Migrate a record of evidence from format 1, which listed features of networks, to kinds of work."""

from collections.abc import Mapping, Sequence
from math import log
from typing import Annotated, Any, Literal

from pydantic import Field

from npusweep.devices.device_section import DeviceSection
from npusweep.devices.work_kinds import (
    FOUR_IN_FIVE_DEVIATIONS,
    MOST_DEVIATION,
    PLAIN_WORK,
    WORK_KINDS,
    WorkKind,
)
from npusweep.formats.field_types import Count, Share
from npusweep.formats.typed_names import fold_key

_Feature = Literal[
    "convolution",
    "depthwise",
    "convolution-3d",
    "gating",
    "concat",
    "resize",
    "recurrent",
    "attention",
    "transformer",
    "token-step",
    "activations-off-chip",
    "several-contexts",
    "uncounted-work",
]
_WORK_OF: dict[_Feature, tuple[WorkKind, ...]] = {
    "convolution": ("convolution", "pointwise", "first-layer", "grouped", "gathering"),
    "depthwise": ("depthwise",),
    "convolution-3d": ("convolution-3d",),
    "gating": ("table", "broadcast"),
    "concat": ("copy",),
    "resize": ("nearest-resize",),
    "recurrent": ("recurrent",),
    "attention": ("attention", "softmax", "transpose"),
    "transformer": ("matrix-product", "product-outputs", "product-overhead", "normalization"),
    "token-step": ("matrix-vector",),
    "activations-off-chip": ("spills",),
    "several-contexts": ("context-weights", "context-tensors", "context-setup"),
    "uncounted-work": (),
}
# The work that sets a class apart takes about this share of its networks' time.
_CLASS_SHARE = 0.4
_OLD_CHECKS = ("features", "max_host_share")


class _ClassRange(DeviceSection):
    features: tuple[_Feature, ...]
    low_factor: Annotated[float, Field(ge=1e-9, le=1)]
    high_factor: Annotated[float, Field(ge=1, le=1e9)]
    networks: Count | None = None
    max_host_share: Share | None = None


class _Checks(DeviceSection):
    features: tuple[_Feature, ...] = ("convolution", "depthwise", "concat")
    max_host_share: Share = 0


class _OldKeys(DeviceSection):
    classes: tuple[_ClassRange, ...] = ()
    checked_on: _Checks = _Checks()


def migrated(content: Any) -> Any:
    """Return a record in which `work` has taken the place of `classes` and of `checked_on`'s features."""
    if not isinstance(content, Mapping):
        return content
    record, old = _split(content, ("classes",))
    for key, checks in record.items():
        if fold_key(key) == "checked_on" and isinstance(checks, Mapping):
            record[key], old_checks = _split(checks, _OLD_CHECKS)
            old |= {"checked_on": old_checks} if old_checks else {}
    # A file may add the old keys to a record that it inherits, which has `work` already.
    work = record.get("work") or {}
    if not any(old.values()) or not isinstance(work, Mapping):
        return record
    keys = _OldKeys.model_validate(old)
    return record | {"work": {**_checked_work(keys.checked_on), **work, **_class_work(keys.classes)}}


def _split(content: Mapping[str, Any], names: tuple[str, ...]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the keys that are not among `names`, and those that are."""
    old = {key: value for key, value in content.items() if fold_key(key) in names}
    return {key: value for key, value in content.items() if key not in old}, old


def _checked_work(checks: _Checks) -> dict[WorkKind, dict[str, float]]:
    in_any_network = PLAIN_WORK.difference(*(_WORK_OF[one] for one in _Checks().features))
    checked = in_any_network.union(*(_WORK_OF[one] for one in checks.features))
    work: dict[WorkKind, dict[str, float]] = {kind: {} for kind in WORK_KINDS if kind in checked}
    if share := checks.max_host_share:
        work |= {kind: {"max_share": share} for kind, about in WORK_KINDS.items() if about.engine == "host"}
    return work


def _class_work(classes: Sequence[_ClassRange]) -> dict[WorkKind, dict[str, float]]:
    """Give the range of each class of networks to the work that sets that class apart."""
    work: dict[WorkKind, dict[str, float]] = {}
    for one in sorted(classes, key=lambda one: one.high_factor / one.low_factor):
        reach = log(max(one.high_factor, 1 / one.low_factor))
        deviation = min(MOST_DEVIATION, round(reach / (FOUR_IN_FIVE_DEVIATIONS * _CLASS_SHARE), 2))
        work |= {kind: {"deviation": deviation} for feature in one.features for kind in _WORK_OF[feature]}
    return work
