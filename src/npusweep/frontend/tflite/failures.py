"""The reasons why a TFLite operator can't be converted. A message is a clause about that operator."""


class InexpressibleError(Exception):
    """The operator is valid, but can't be expressed in standard ONNX with fixed shapes.

    A converter raises this to leave the operator to the host, as uncounted work.
    """


class RunTimeSizeError(InexpressibleError):
    """The size of an operator's result depends on values that are known only at run time."""


class InvalidError(ValueError):
    """An operator's inputs and options don't fit each other."""


class MalformedError(InvalidError):
    """An operator is invalid whatever the sizes of its inputs are."""
