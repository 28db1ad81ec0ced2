"""Count the MACs of a run in onnxruntime, from the shapes that its profiler records for each kernel call."""

import json
from math import prod
from pathlib import Path

import onnxruntime


def macs_in_runtime(proto, feed, folder):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    options.enable_profiling, options.profile_file_prefix = True, str(folder / "profile")
    # The profiler leaves out the shape of a weight that has been packed.
    options.add_session_config_entry("session.disable_prepacking", "1")
    session = onnxruntime.InferenceSession(proto.SerializeToString(), options)
    session.run(None, feed)
    events = json.loads(Path(session.end_profiling()).read_text())
    return sum(_macs(event["args"]) for event in events if event["name"].endswith("_kernel_time"))


def _macs(call):
    inputs, outputs = (
        [shape for typed in call[side] for shape in typed.values()]
        for side in ("input_type_shape", "output_type_shape")
    )
    if call["op_name"] == "MatMul":
        return prod(outputs[0]) * inputs[0][-1]
    if call["op_name"] == "Conv":
        return prod(outputs[0]) * prod(inputs[1][1:])
    return prod(inputs[0]) * prod(inputs[1][1:]) if call["op_name"] == "ConvTranspose" else 0
