"""The keys that a device file sets in vain, because its way of timing has no use for them."""

from collections.abc import Iterable

from pydantic import BaseModel

from npusweep.devices.device import Device

# Only the plain timing of one layer at a time reads these.
_PLAIN_ONLY = (
    "weight_buffer_kib",
    "softmax_overhead_cycles",
    "matmul_overhead_cycles",
    "on_one_core",
    "vector_precision_rates",
    "array.packs_groups",
    "array.matmul_outputs_per_cycle",
    "array.matmul_efficiency",
    "array.activation_product_efficiency",
    "elements_per_cycle.table",
)
_NOT_IN_BLOCKS = (
    "array.accumulators",
    "dram_burst_cycles",
    "sram_burst_cycles",
    "channel_parameter_cycles",
    "elements_per_cycle.broadcast",
    "elements_per_cycle.fused",
    "elements_per_cycle.interpolation",
)
_NOT_IN_PIPELINES = (
    "blocks",
    "array.outputs_per_cycle",
    "sram_bytes_per_cycle",
    "weight_cache_kib",
    "activations_stay_on_chip",
    "io_on_chip",
    "weight_overlap",
    "activation_overlap",
    "activation_compression",
    "layer_overhead_cycles",
    "in_place",
    "cascades",
)


def ignored_by_blocks(device: Device) -> list[str]:
    return _set_among(device, (*_NOT_IN_BLOCKS, *_PLAIN_ONLY)) if device.works_in_blocks else []


def ignored_by_pipeline(device: Device) -> list[str]:
    return _set_among(device, (*_NOT_IN_PIPELINES, *_PLAIN_ONLY)) if device.pipeline else []


def _set_among(device: Device, keys: Iterable[str]) -> list[str]:
    def is_set(key: str) -> bool:
        outer, _, name = key.rpartition(".")
        section: BaseModel = getattr(device, outer) if outer else device
        default = type(section).model_fields[name].get_default(call_default_factory=True)
        return bool(getattr(section, name) != default)

    return list(filter(is_set, keys))
