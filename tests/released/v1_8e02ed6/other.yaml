models: [models/other.onnx]
devices: [ethos-u55-128]
