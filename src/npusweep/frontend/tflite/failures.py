"""Why an operator can't be converted. Each message is a clause that follows the operator's name."""


class InexpressibleError(Exception):
    """An operator is sound, but has no spelling in standard ONNX with fixed shapes."""


class RunTimeSizeError(InexpressibleError):
    """The size of an operator's result depends on values that are known only at run time."""


class InvalidError(ValueError):
    """An operator's inputs and options don't fit each other."""


class MalformedError(InvalidError):
    """An operator is invalid whatever the sizes of its inputs are."""
