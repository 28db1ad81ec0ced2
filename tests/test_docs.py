"""The manual's examples run, its commands parse, its links lead somewhere and its reference is complete."""

import re
import runpy
import tomllib
from pathlib import Path
from typing import get_args

import onnx
import pytest
import typer.main
import yaml
from manual import blocks_of, commands_in, prose_of
from sample_run import sample_run

from npusweep import CustomGraphOptimizer, freeze, load
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.cli.app import app
from npusweep.devices.catalogue import load_device
from npusweep.devices.device import LABEL_KEYS, Device
from npusweep.devices.file_keys import fields_of, hardware_schemas
from npusweep.devices.timing_models import TIMING_MODELS
from npusweep.devices.toolchain import DecompositionName, Fusion, Toolchain
from npusweep.frontend.freezing.plugins.discovery import ENTRY_POINT_GROUP
from npusweep.frontend.tflite.converters.table import CONVERTERS
from npusweep.report.run_files import store_run
from npusweep.sweep.config.file_schema import SweepFile
from npusweep.sweep.config.resolved_sweep import read_sweep

ROOT = Path(__file__).resolve().parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "reference/README.md", *MANUAL]
REFERENCE = ROOT / "docs/reference"
CLI = typer.main.get_command(app)
MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
model (float[batch_size, 3, 8, 8] image) => (float[batch_size, 2, 8, 8] scores)
<float[2, 3, 1, 1] w = {0.1, -0.2, 0.3, 0.4, 0.5, -0.6}> {
    features = Conv(image, w)
    logits = HardSwish(features)
    scores = Softmax<axis=1>(logits)
}
"""


BLOCKS = [block for page in PAGES for block in blocks_of(page)]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def each_block(language):
    found = [block for block in BLOCKS if block.language == language]
    assert found
    return pytest.mark.parametrize("block", found, ids=lambda block: block.place)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Change to a working directory that has the files that the examples name, and return it."""
    onnx.save(onnx.parser.parse_model(MODEL), tmp_path / "model.onnx")
    (tmp_path / "boards").mkdir()
    (tmp_path / "boards/ours.yaml").write_text("extends: ethos-u55-128\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_no_example_is_in_a_language_that_goes_unchecked():
    known = {"python", "yaml", "csv", "toml", "sh", "text", ""}
    assert [block.place for block in BLOCKS if block.language not in known] == []


@each_block("python")
def test_python_runs(block, project):
    if "reports/" in block.text:
        (project / "reports").mkdir()
        store_run(sample_run(), project / "reports")
    (project / "example.py").write_text(block.text, encoding="utf-8")
    runpy.run_path("example.py", run_name="__main__")


@each_block("yaml")
def test_yaml_is_a_sweep_or_a_device_or_part_of_one(block, project):
    keys = set(yaml.safe_load(block.text))
    if keys <= {"extends", *LABEL_KEYS, *fields_of(Toolchain)}.union(*map(fields_of, hardware_schemas())):
        read, needed, rest = load_device, {"extends", "array"}, "extends: ethos-u55-128\n"
    else:
        read, needed, rest = read_sweep, {"models"}, "models: [model.onnx]\n"
    path = project / "example.yaml"
    path.write_text(block.text + ("" if keys & needed else rest), encoding="utf-8")
    read(path)


@each_block("csv")
def test_measurements_are_read(block, project):
    (project / "measured.csv").write_text(block.text, encoding="utf-8")
    assert len(read_measurements(project / "measured.csv", "ours")) == len(block.text.splitlines()) - 1


@each_block("toml")
def test_a_plug_in_registers_where_npusweep_looks(block):
    assert list(tomllib.loads(block.text)["project"]["entry-points"]) == [ENTRY_POINT_GROUP]


def test_the_example_pass_does_what_it_says(project, monkeypatch):
    (block,) = [block for block in BLOCKS if "def keep_logits" in block.text]
    (project / "manual_logits.py").write_text(block.text, encoding="utf-8")
    monkeypatch.syspath_prepend(project)
    frozen = freeze(load("model.onnx"), custom_optimizers=[CustomGraphOptimizer("manual_logits:keep_logits")])
    assert [node.op_type for node in frozen.model.onnx.graph] == ["Conv", "HardSwish"]


@pytest.mark.parametrize(
    "words",
    [words for block in BLOCKS if block.language == "sh" for words in commands_in(block)],
    ids=" ".join,
)
def test_a_command_line_parses(words):
    name, *arguments = words
    CLI.commands[name].make_context(name, arguments)


@each_page
def test_commands_in_prose_have_the_flags_that_they_are_given(page):
    for name, rest in re.findall(r"`npusweep ([a-z]+)([^`]*)`", prose_of(page)):
        flags = {flag for parameter in CLI.commands[name].params for flag in parameter.opts}
        assert set(re.findall(r"(?<= )--?[a-z][\w-]*", rest)) <= {*flags, "--help"}


def test_the_reference_lists_the_tflite_operators_that_are_converted():
    section = prose_of(REFERENCE / "operators.md").partition("## TFLite")[2].partition("Any other")[0]
    assert set(re.findall(r"\b[A-Z][A-Z0-9_]+\b|(?<=custom )\w+", section)) == set(CONVERTERS)


def keys_in(annotation):
    """Yield the dotted keys of every schema in a type, including the keys of its sections."""
    for name, field in fields_of(annotation).items():
        yield name
        yield from (f"{name}.{inner}" for inner in keys_in(field.annotation))
    for argument in get_args(annotation):
        yield from keys_in(argument)


def missing_from(text, keys):
    """Return the dotted keys whose last name is in none of the text's code spans."""
    named = {name for span in re.findall(r"`([^`\n]+)`", text) for name in re.findall(r"[\w-]+", span)}
    return {key for key in keys if key.rpartition(".")[2] not in named}


def test_the_reference_has_every_device_key():
    labels = {key for key in keys_in(Device) if key.partition(".")[0] in LABEL_KEYS}
    hardware = {key for schema in hardware_schemas() for key in keys_in(schema)}
    keys = {*labels, *hardware, *keys_in(Toolchain), *get_args(Fusion), *get_args(DecompositionName)}
    assert {"accuracy.checked_on.macs", "blocks.sram.burst_bytes", "limits.resizes.modes"} <= keys
    assert missing_from(prose_of(REFERENCE / "devices.md"), keys) == set()


def test_the_reference_lists_each_hardware_key_under_the_timing_models_that_take_it():
    keys_by_model = {name: set(keys_in(entry.hardware)) for name, entry in TIMING_MODELS.items()}
    hardware = prose_of(REFERENCE / "devices.md").partition("## Hardware")[2].partition("## Toolchain")[0]
    sections = {}
    for section in hardware.split("### ")[1:]:
        heading, _, text = section.partition("\n")
        sections[frozenset(re.findall(r"`(\w+)`", heading) or TIMING_MODELS)] = text
    for name, keys in keys_by_model.items():
        own_text = "".join(text for models, text in sections.items() if name in models)
        # A host has the keys of a CPU.
        cpu_keys = {key for key in keys if key.startswith("host.") and key[5:] in keys_by_model["cpu"]}
        assert missing_from(own_text, keys - cpu_keys - {"timing"}) == set(), name


def test_the_reference_has_every_sweep_key():
    # A device entry's `changes` is not a key that users write. It collects the entry's device keys.
    keys = set(keys_in(SweepFile)) - {"devices.changes"}
    assert {"models.llm.prompt_tokens", "budget.fits"} <= keys
    assert missing_from(prose_of(REFERENCE / "sweep-file.md"), keys) == set()


def test_the_reference_has_every_command_and_flag():
    parameters = (one for command in CLI.commands.values() for one in command.params)
    flags = {flag for one in parameters for flag in one.opts if flag.startswith("-")}
    assert missing_from(prose_of(REFERENCE / "command-line.md"), {*CLI.commands, *flags}) == set()


def test_the_architecture_page_names_every_folder_of_a_room_and_only_paths_that_exist():
    package = ROOT / "src/npusweep"
    text = prose_of(ROOT / "docs/architecture.md")
    folders = {one.parent.name for one in package.glob("*/*/__init__.py") if one.parts[-3] != "configs"}
    assert {name for name in folders if f"`{name}/`" not in text} == set()
    roots = [package, *(ROOT / name for name in ("benchmarks", "configs", "docs", "flows", "tasks", "tests"))]
    paths = [path for root in roots for path in (root, *root.rglob("*"))]
    for named in re.findall(r"`([\w/]+(?:/|\.py))`", text):
        assert any(path.match(named) for path in paths), named


def test_the_readme_links_to_every_page():
    readme = prose_of(ROOT / "README.md")
    assert [page.name for page in MANUAL if f"({page.relative_to(ROOT)})" not in readme] == []


def anchors_of(page):
    """Return the anchors that GitHub makes from a page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or target.suffix != ".md" or anchor in anchors_of(target), link
