"""`npusweep freeze`: write one model, frozen and verified, as an ONNX file."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.arguments.options import (
    ContextTokensOption,
    InputOption,
    JsonOption,
    LevelOption,
    ModelArgument,
    NoVerifyOption,
    OptimizerOption,
    PromptTokensOption,
    SamplesOption,
    as_one_step,
    single_model,
)
from npusweep.cli.arguments.output_file import refuse_to_overwrite
from npusweep.cli.process.streams import console
from npusweep.errors import ConfigError, ModelError


def freeze(
    model: ModelArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.onnx", help="The file to write.")],
    device: Annotated[
        str | None,
        typer.Option(
            "--device",
            "-d",
            metavar="D",
            help="Replace the operators that this device lacks with equivalent ones.",
        ),
    ] = None,
    level: LevelOption = None,
    optimizers: OptimizerOption = None,
    inputs: InputOption = None,
    samples: SamplesOption = None,
    prompt_tokens: PromptTokensOption = None,
    context_tokens: ContextTokensOption = None,
    no_verify: NoVerifyOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write a model frozen for inference. Dimensions that --input doesn't pin stay dynamic."""
    from npusweep.cli.arguments.settings import settings_of
    from npusweep.devices.catalogue import device_files, load_device
    from npusweep.sweep.config.resolved_sweep import DEFAULT_VARIANT
    from npusweep.sweep.jobs.plugin_code import plugin_code

    spec = as_one_step(single_model(model, inputs, samples), prompt_tokens, context_tokens)
    settings = settings_of(level, optimizers)
    target = None if device is None else load_device(device)
    _check_output(output, Path(spec.source))
    code = plugin_code(settings, ())
    refuse_to_overwrite(output, "the file of samples", [Path(spec.samples)] if spec.samples else [])
    refuse_to_overwrite(output, "a file of the device", device_files(device) if device else [])
    refuse_to_overwrite(output, "the code of a plug-in", code.files if code else [])

    from npusweep.analysis.preparation.steps import freeze_model
    from npusweep.errors import cause_of
    from npusweep.frontend.freezing.model_writer import save

    record, frozen = freeze_model(
        spec, DEFAULT_VARIANT, settings, verify=not no_verify, keep_dynamic=True, device=target
    )
    weights_file = None
    if frozen is not None:
        try:
            weights_file = save(frozen.model, output, stamped=True)
        except Exception as error:
            record = replace(record, error=cause_of(error))

    if as_json:
        from npusweep.report.json_documents import freezing_json

        print(freezing_json(record, output))
    elif record.error is None:
        from npusweep.report.terminal.freezing import show_freezing
        from npusweep.report.terminal.plain_text import say

        show_freezing(console(), record)
        say(
            console(), f"\nWrote {output}" + (f", with its weights in {weights_file}" if weights_file else "")
        )
    if record.error is not None:
        raise ModelError(record.error)


def _check_output(output: Path, source: Path) -> None:
    if output.is_dir():
        raise ConfigError(f"{output}: is a folder; -o takes the name of the file to write")
    refuse_to_overwrite(output, "the model itself", [source])
    if output.suffix.lower() == ".tflite":
        raise ConfigError(
            f"{output}: the frozen model is ONNX, not TFLite; give it a name that ends in .onnx"
        )
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"{output}: its folder can't be created: {error.strerror}") from error
