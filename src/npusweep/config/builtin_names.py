"""The names of the built-in models, kept apart from the zoo so that checking one needs no onnx."""

from npusweep.formats.spelling import suggestion

PREFIX = "builtin:"

# Each is a module of npusweep.zoo.networks.
SEEDED = ("keyword_spotter", "mobilenet_v2", "resnet8_training", "small_vit")
# Each is a file of the onnx package's test data.
IN_ONNX_PACKAGE = {
    "alexnet": "light_bvlc_alexnet.onnx",
    "densenet121": "light_densenet121.onnx",
    "inception_v1": "light_inception_v1.onnx",
    "inception_v2": "light_inception_v2.onnx",
    "resnet50": "light_resnet50.onnx",
    "shufflenet": "light_shufflenet.onnx",
    "squeezenet": "light_squeezenet.onnx",
    "vgg19": "light_vgg19.onnx",
    "zfnet512": "light_zfnet512.onnx",
}
NAMES = tuple(sorted([*SEEDED, *IN_ONNX_PACKAGE]))


def builtin_name(source: str) -> str | None:
    """The NAME of `builtin:NAME`, known or not; None for any other source."""
    folded = source.strip().lower()
    return folded.removeprefix(PREFIX).strip() if folded.startswith(PREFIX) else None


def unknown_builtin(name: str) -> str:
    """What to tell someone who asked for a built-in model that doesn't exist."""
    hint = suggestion(name, NAMES) or f" The built-in models are: {', '.join(NAMES)}."
    return f"no built-in model is called '{name}'.{hint}"
