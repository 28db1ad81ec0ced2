"""A plug-in's cached result is never stale, whatever it reads. Editing its data changes its hash."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import onnx
import pytest
from faulty_models import write_chain
from sampling import quick_sample

from npusweep.analysis.advice.outcome import AdviceOutcome
from npusweep.analysis.advice.targets import AdviceTarget
from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.simulate import simulate
from npusweep.devices.catalogue import load_device
from npusweep.sweep.cache.result_cache import open_cache
from npusweep.sweep.config.run_options import Caching, Execution
from npusweep.sweep.jobs.job_files import GRAPH, SIMULATION
from npusweep.sweep.jobs.model_process import prepare_in_child
from npusweep.sweep.jobs.plugin_code import plugin_code

DEVICE = load_device("eyeriss")
PLUGIN = """
import importlib, json, os, runpy, sqlite3, subprocess, tempfile
from pathlib import Path
import numpy as np, onnx, onnx_ir as ir, onnxruntime
from npusweep import changes_results

HERE = Path(__file__).parent
{at_import}

@changes_results
def add_layers(model, file=""):
    for _ in range(int({count})):
        node = ir.node("Tanh", [model.graph.outputs[0]])
        model.graph.append(node)
        model.graph.outputs[0] = node.outputs[0]
"""
READERS = {
    "open": "open(HERE / 'count.txt').read()",
    "pathlib": "(HERE / 'count.txt').read_text()",
    "json": "json.load(open(HERE / 'count.txt', 'r+'))",
    "numpy": "np.load(HERE / 'count.npy')",
    "onnx": "onnx.load(HERE / 'count.onnx').model_version",
    "sqlite": "sqlite3.connect(HERE / 'count.db').execute('PRAGMA user_version').fetchone()[0]",
    "native code": "onnxruntime.InferenceSession(file).get_modelmeta().version",
    "subprocess": "subprocess.check_output(['cat', HERE / 'count.txt'])",
    "computed name": "importlib.import_module('count' + '_module').COUNT",
    "runpy": "runpy.run_path(HERE / 'count_module.py')['COUNT']",
    "listing": "len(list(HERE.glob('layers/*')))",
    "late file": "(HERE / 'layers/2').exists() and (HERE / 'layers/2').read_text() or 1",
}


def write_data(folder, count):
    (folder / "count.txt").write_text(json.dumps(count))
    (folder / "count_module.py").write_text(f"COUNT = {' ' * count}{count}\n")
    np.save(folder / "count.npy", count)
    header = f'<ir_version: 8, opset_import: ["" : 17], model_version: {count}>'
    onnx.save(
        onnx.parser.parse_model(header + "g (float x) => (float y) {y = Abs(x)}"), folder / "count.onnx"
    )
    with closing(sqlite3.connect(folder / "count.db")) as database:
        database.execute(f"PRAGMA user_version = {count}")
    (folder / "layers").mkdir(exist_ok=True)
    (folder / f"layers/{count}").write_text(str(count))


def plugin_job(folder, count, at_import="", **parameters):
    (folder / "layering.py").write_text(PLUGIN.format(count=count, at_import=at_import))
    spec = ModelSpec(name="m", source=str(write_chain(folder / "m/a.onnx", external=True)))
    settings = Settings(custom_optimizers=[{"name": "layering:add_layers", "parameter_map": parameters}])
    return ModelJob(spec, "default", settings, False, (str(folder),))


@pytest.fixture
def night(tmp_path, workspace):
    """Return a function that takes a job through the cache, as the flow does.

    That function returns the model's record, and whether the pair's cached result was reused.
    """

    def night(job):
        with open_cache(Caching(), tmp_path) as cache:
            assert cache.look_up(job, [DEVICE], workspace).record is None
            prepared = prepare_in_child(job, workspace, Execution())
            assert not prepared.record.rolled_back
            found = cache.look_up_graph(job, [DEVICE], prepared)
            simulation = simulate(GRAPH.read(prepared.folder), DEVICE)
            assert found.simulations in ({}, {"eyeriss": simulation})
            cache.store_pair(found, DEVICE, SIMULATION.encode(simulation))
            target = AdviceTarget(DEVICE, simulation.latency_ms, BudgetLimits())
            cache.store_advice(found, job, target, AdviceOutcome())
            assert cache.advice(found, job, target) is None
        return prepared.record, bool(found.simulations)

    return night


@pytest.mark.parametrize(
    ("reader", "at_import"),
    quick_sample([*((reader, False) for reader in READERS), ("open", True), ("computed name", True)], 3),
)
def test_edited_data_is_redone_and_changes_the_hash(tmp_path, night, reader, at_import):
    parameters = {"file": str(tmp_path / "count.onnx")} if reader == "native code" else {}
    code = ("COUNT", f"COUNT = {READERS[reader]}") if at_import else (READERS[reader],)
    job = plugin_job(tmp_path, *code, **parameters)
    write_data(tmp_path, 1)
    first, _ = night(job)
    again, is_reused = night(job)
    assert (again.plugin_hash, is_reused) == (first.plugin_hash, True)

    write_data(tmp_path, 2)
    edited, is_reused = night(job)
    assert (edited.nodes_after, is_reused) == (first.nodes_after + 1, False)
    assert edited.plugin_hash != first.plugin_hash


def test_an_input_that_cannot_be_seen_is_still_redone(tmp_path, night):
    job = plugin_job(tmp_path, "1 + os.path.exists(HERE / 'flag')")
    first, _ = night(job)
    (tmp_path / "flag").touch()
    edited, is_reused = night(job)
    assert (edited.nodes_after, is_reused) == (first.nodes_after + 1, False)


def test_libraries_weights_and_its_own_output_are_not_a_plugins_data(tmp_path, night):
    at_import = """
import scipy.special, zoneinfo
from importlib.metadata import version
version("numpy")

def busy(model, log):
    import wave
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scratch").write_bytes(os.urandom(8))
        [path.read_bytes() for path in Path(folder).iterdir()]
    with open(log, "a") as file:
        file.write("ran")
    return any(value.const_value.numpy().any() for value in model.graph.initializers.values())
"""
    job = plugin_job(tmp_path, "busy(model, file)", at_import, file=str(tmp_path / "log.txt"))
    code_alone = plugin_code(job.settings, job.import_folders).sha256
    assert [night(job)[0].plugin_hash for _ in range(2)] == [code_alone] * 2


def test_code_that_a_plugin_imports_counts(tmp_path, night):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/passes.py").write_text("def go(model):\n    from . import deep\n    return model\n")
    (tmp_path / "mine/deep.py").write_text("import json\n")
    job = replace(plugin_job(tmp_path, "0"), settings=Settings(custom_optimizers=["mine.passes:go"]))
    first, _ = night(job)
    # Stored runs contain this hash, so a different hash would be reported as a change of settings.
    assert first.plugin_hash == "55e8b563d1321cced96e0efd3b459678abd1f21d81a1bda7afdb3f70510d621f"

    (tmp_path / "mine/unused.py").write_text("")
    assert night(job)[1]
    (tmp_path / "mine/deep.py").write_text("import json\nscale = 2\n")
    edited, is_reused = night(job)
    assert (edited.plugin_hash != first.plugin_hash, is_reused) == (True, False)
