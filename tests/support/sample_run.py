"""Runs with made-up figures, and with names that are harmful unless every output escapes them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from npusweep.analysis.compile_verdict import result_of
from npusweep.analysis.notes.counted_work import Assumption
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.result import Simulation
from npusweep.analysis.simulate import simulate
from npusweep.compiler.plan.outline import Cascade, GroupKind, Partition, PeakBuffer, PlanOutline
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.catalogue import load_device
from npusweep.frontend.freezing.outcome import PassReport
from npusweep.report.html.run_links import RunLinks
from npusweep.report.run_files import write_run_files
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.config.run_options import Comparing
from npusweep.sweep.gates.evaluation import evaluate_run
from npusweep.sweep.runs.manifest import manifest_of
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.records import PairRecord, Run
from npusweep.sweep.runs.run_listing import runs_newest_first
from npusweep.sweep.runs.store import RUN_NAME

MODEL = '=1+1 <img src=x onerror="alert(1)"> [bold]模型[/bold] :smile:'
DEVICE = "@chip, 'نموذج' </table>[/]"
LAYER = '-conv "a"\r\n<script>alert(2)</script>\x1b[2J'
ERROR = "broken.onnx: <b>not</b> an ONNX file, [red]really"
REASON = "the NPU has no <Erf>"
ASSUMPTION = "batch taken as 1"

LAYERS = (
    Layer(LAYER, "Conv", "npu", "NHWC", 2**53 + 1, 900, 1000, 1.0, 64, "compute", fused=("relu", "add")),
    Layer("gelu", "Erf", "host", "NCHW", 0, 400, 400, 0.4, 32, "compute", fallback_reason=REASON),
    Layer(
        "x to NHWC", "Convert", "npu", "NHWC", 0, 0, 100, 0.1, 16, "activations",
        role="conversion", tensor="x", from_layout="NCHW", tensor_bytes=2048, forced_by="gelu",
    ),
)  # fmt: skip
SIMULATION = Simulation(
    compiles=True,
    device="eyeriss",
    latency_ms=1.5,
    fps=1000 / 1.5,
    cycles=1500,
    macs=2**53 + 1,
    utilization=0.25,
    dram_bytes=112,
    peak_sram_bytes=4096,
    fits=True,
    energy_mj=None,
    conversions=1,
    conversion_ms=0.1,
    layout_optimal=True,
    greedy_latency_ms=1.75,
    io_layout_saving_ms=0.0,
    fallback_ops=1,
    fallback_ms=0.4,
    evidence="measured",
    device_error_percent=4.5,
    layers=LAYERS,
    plan=PlanOutline(
        (GroupKind(("Conv", "Relu"), "npu", "smaller kernels", 7),),
        (Partition("npu", LAYER, LAYER, 1), Partition("host", "gelu", "gelu", 1)),
        (Cascade(LAYER, "gelu", 2, 4, 3072),),
        "gelu",
        (PeakBuffer(LAYER, "6 rows", 3072),),
    ),
    typed_notes=(Assumption(ASSUMPTION), Assumption("no energy figures")),
)
GOOD = ModelRecord(
    MODEL,
    "default",
    fingerprint="ab" * 32,
    nodes_before=9,
    nodes_after=4,
    verified="equal",
    assumptions=(ASSUMPTION,),
    passes=(PassReport("fold_constants", 5, 3, 1024, 0.5, "applied"),),
)
BROKEN = ModelRecord("broken", "default", error=ERROR)

REFUSAL = "node '<i>erf</i>' (Erf) is refused: the NPU has no Erf"
# As a pair's result in `night` or `grid_run`, this stands for a model that the toolchain refuses.
REFUSED = {"latency_ms": 1, "compiles": False, "compile_error": REFUSAL, "content": "with an Erf"}


def taking(latency_ms, **changes):
    """Return the sample simulation with another latency, and a range of 20% on either side."""
    figures = {
        "latency_ms": latency_ms,
        "latency_low_ms": 0.8 * latency_ms,
        "latency_high_ms": 1.2 * latency_ms,
    }
    changes.pop("content", None)
    return result_of(replace(SIMULATION, **figures | changes))


def with_budget(run, budget):
    specs = tuple(spec.model_copy(update={"budget": budget}) for spec in run.sweep.models)
    return replace(run, sweep=run.sweep.model_copy(update={"models": specs}))


def with_first_pair(run, **changes):
    first, *rest = run.pairs
    return replace(run, pairs=(replace(first, simulation=replace(first.simulation, **changes)), *rest))


def sample_run(models=(GOOD, BROKEN), device_names=("eyeriss", DEVICE)):
    """Return a run of the models on the devices. Each device takes 1.5 ms more than the previous device."""
    chip = load_device("eyeriss").model_copy(update={"device_class": None})
    devices = tuple(chip.model_copy(update={"name": name}) for name in device_names)
    pairs = tuple(
        PairRecord(model, name, error=model.error)
        if model.error
        else PairRecord(model, name, taking(1.5 * place, device=name))
        for model in models
        for place, name in enumerate(device_names, start=1)
    )
    sweep = Sweep(
        models=tuple(ModelSpec(name=model.model, source="/models/m.onnx") for model in models),
        devices=tuple(device_names),
        variants={"default": Settings()},
    )
    return Run(datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC), sweep, True, devices, tuple(models), pairs)


def grid_run(cells, devices=None, research=()):
    """Return a run in which `cells[model][device]` gives each pair's result.

    A cell is a latency, or a mapping of simulation fields that includes `latency_ms`.
    """
    devices = devices or list(dict.fromkeys(device for targets in cells.values() for device in targets))
    run = sample_run([replace(GOOD, model=name) for name in cells], devices)
    pairs = []
    for pair in run.pairs:
        if (given := cells[pair.model.model].get(pair.device)) is not None:
            fields = given if isinstance(given, dict) else {"latency_ms": given}
            simulation = taking(**{"device": pair.device, "fps": 1000 / fields["latency_ms"]} | fields)
            pairs.append(replace(pair, simulation=simulation))
    chips = (
        one.with_values({"device_class": "research"}) if one.name in research else one for one in run.devices
    )
    return replace(run, pairs=tuple(pairs), devices=tuple(chips))


def simulated_run(graphs, devices):
    """Return a run with real simulated figures. `graphs` maps each model's name to its compute graph."""
    run = sample_run([replace(GOOD, model=name) for name in graphs], [device.name for device in devices])
    pairs = (
        PairRecord(model, device.name, simulate(graphs[model.model], device))
        for model in run.models
        for device in devices
    )
    return replace(run, pairs=tuple(pairs), devices=tuple(devices))


def night(day, latencies_ms, *, keep_runs=None, baseline=None, name="nightly", overrides=(), **gate):
    """Return one night's run on one device.

    `latencies_ms` maps each model to its latency, or to None for a failure. The latency also serves as the
    model's fingerprint. In place of a latency, a mapping may give any fields of the simulation, and the
    fingerprint as `content`.
    """
    models, pairs = [], []
    for model, given in latencies_ms.items():
        figures = dict(given) if isinstance(given, dict) else {"latency_ms": given}
        if (latency_ms := figures["latency_ms"]) is None:
            models.append(replace(BROKEN, model=model))
            pairs.append(PairRecord(models[-1], "eyeriss", error=ERROR))
        else:
            models.append(
                replace(GOOD, model=model, fingerprint=figures.pop("content", f"content of {given} ms"))
            )
            layer = replace(LAYERS[0], layer="conv", latency_ms=latency_ms)
            pairs.append(
                PairRecord(
                    models[-1], "eyeriss", taking(**{"layers": (layer,), "fps": 1000 / latency_ms} | figures)
                )
            )
    run = sample_run(models, ["eyeriss"])
    changes = {"compare": Comparing(baseline=baseline and str(baseline), **gate), "keep_runs": keep_runs}
    changes |= {"name": name, "overrides": overrides}
    return replace(
        run,
        started=run.started + timedelta(days=day),
        sweep=run.sweep.model_copy(update=changes),
        pairs=tuple(pairs),
    )


def stored_runs(out):
    """Return the run folders that still have their original names, oldest first."""
    return [folder for folder in reversed(runs_newest_first(out)) if RUN_NAME.fullmatch(folder.name)]


def judged_alone(run):
    """Return the manifest of a run that is evaluated without any earlier runs."""
    with TemporaryDirectory() as out:
        return evaluate_run(run, manifest_of(run, Path(out, "run")), OutputFolder(Path(out))).manifest


def write_alone(run, folder):
    manifest = judged_alone(run)
    write_run_files(run, folder, manifest, RunLinks())
    return manifest
