"""The kinds of operation in a plan that is written by hand."""

from enum import StrEnum


class OperationType(StrEnum):
    """Each value is the ONNX operator that the kind is costed as."""

    Convolution = "Conv"
    FullyConnected = "Gemm"
    Pooling = "MaxPool"
    Normalization = "BatchNormalization"
    Activation = "Relu"
    ElementWise = "Add"
    Reduction = "ReduceMean"
    Softmax = "Softmax"
    Resize = "Resize"
    Concat = "Concat"
    Split = "Split"
    Slice = "Slice"
    Pad = "Pad"
    Reshape = "Reshape"
    Elementwise = ElementWise
