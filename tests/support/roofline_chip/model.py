from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.model import Resource, TimingModel


class RooflineTiming(TimingModel):
    def layer_cost(self, work, reads, writes, cached_bytes=0):
        hardware = self.hardware
        dram_bytes = sum(access.bytes for access in reads + writes if not access.on_chip)
        dram_bytes += self.weight_bytes(work).stored - cached_bytes
        compute = (work.macs + work.elements) / hardware.lanes
        transfer = dram_bytes / hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s)
        bound = "compute" if compute >= transfer else "activations"
        return Cost(max(compute, transfer) + hardware.launch_cycles, compute, dram_bytes, bound=bound)

    def resources(self, plan, npu_layers):
        yield Resource("lanes", ("lanes",))
