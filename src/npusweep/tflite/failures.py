"""Why an operator can't be converted. Each message is a clause that follows the operator's name."""


class InexpressibleError(Exception):
    """An operator is sound, but has no spelling in standard ONNX with fixed shapes."""


class InvalidError(ValueError):
    """An operator's inputs and options don't fit each other."""


class MalformedError(InvalidError):
    """An operator is invalid whatever the sizes of its inputs are."""
