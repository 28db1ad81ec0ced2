from typing import Literal

import pytest
from pydantic import PositiveInt

from npusweep.errors import ConfigError
from npusweep.formats.section import Section
from npusweep.formats.typed_names import suggestion
from npusweep.formats.yaml_file import read_yaml


class Memory(Section):
    size_kib: PositiveInt
    gb_per_s: float = 1.0


class Chip(Section):
    name: str
    layouts: tuple[Literal["NCHW", "NHWC"], ...] = ()
    rates: dict[Literal["int8", "fp16"], float] | None = None
    memories: tuple[Memory, ...] = ()
    resident: bool = False


CLEAN = "name: µNPU\nlayouts: [NHWC]\nrates: {int8: 2}\nmemories:\n  - size_kib: 10\n    gb_per_s: 1000\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "chip.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_yaml(path).validate(Chip)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(": ", ":\t").replace("\n", "\t# why\n"),
        CLEAN.replace("\n", "\r\n"),
        "# A chip\n---\n\n" + CLEAN,
        CLEAN.replace("size_kib", "Size-KiB").replace("NHWC", "nhwc").replace("int8", "INT8"),
        CLEAN.replace("1000", "1e3").replace("kib: 10", "kib: 010"),
        CLEAN.replace("size_kib: 10", "<<: {size_kib: 10, gb_per_s: 5}"),
        CLEAN + "resident: no\n",
    ],
)
def test_files_as_people_save_and_type_them(read, content):
    assert read(content).model_dump() == {
        "name": "µNPU",
        "layouts": ("NHWC",),
        "rates": {"int8": 2.0},
        "memories": ({"size_kib": 10, "gb_per_s": 1000.0},),
        "resident": False,
    }


@pytest.mark.parametrize("directive", ["", "%YAML 1.1\n---\n"])
@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("[010, 1_000, -3]", [10, 1000, -3]),
        ("[1e9, .5e3, 1.]", [1e9, 500.0, 1.0]),
        ("[tRUE, False, nULL, ~]", [True, False, None, None]),
        (
            "[no, on, 0x10, 0o17, 1:30, 2025-01-31, =]",
            ["no", "on", "0x10", "0o17", "1:30", "2025-01-31", "="],
        ),
        ("[hub:a/b, tcp://host:8786, m?.onnx]", ["hub:a/b", "tcp://host:8786", "m?.onnx"]),
        ("{010: a, true: b, 1.10: c}", {"010": "a", "true": "b", "1.10": "c"}),
        ("[&a {k: 1, j: 1}, {<<: *a, k: 2}, *a]", [{"k": 1, "j": 1}, {"k": 2, "j": 1}, {"k": 1, "j": 1}]),
        ("falſe", "falſe"),  # noqa: RUF001 (Unicode folds this letter to "s")
    ],
)
def test_values_keep_the_meaning_that_users_files_rely_on(tmp_path, directive, typed, value):
    (tmp_path / "a.yaml").write_text(f"{directive}key: {typed}\n", encoding="utf-8")
    # Compare the reprs, because 1 == 1.0 == True.
    assert repr(read_yaml(tmp_path / "a.yaml").data["key"]) == repr(value)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
ALIAS_CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))
REFUSALS = {
    "line 6: memories[0].gb_per_sec: unknown key. Did you mean 'gb_per_s'?": CLEAN.replace("_s:", "_sec:"),
    "line 7: zzz: unknown key. The keys here are: name, layouts": CLEAN + "zzz: 1",
    "line 2: layouts[0]: should be 'NCHW' or 'NHWC', not 'NHWD'. Did you mean 'NHWC'?": CLEAN.replace(
        "NHWC", "NHWD"
    ),
    "line 5: memories[0].size_kib: should be greater than 0, not -1.": CLEAN.replace("b: 10", "b: -1"),
    "line 5: memories[0].size_kib: should be a number, not true.": CLEAN.replace("b: 10", "b: true"),
    "line 6: memories[0].gb_per_s: should be a finite number": CLEAN.replace("1000", ".nan"),
    "should be a number, with no unit and a point for decimals, not '1,5'": CLEAN.replace("1000", "1,5"),
    "line 3: memories[0].size_kib: is required": "name: a\nmemories:\n  - gb_per_s: 1",
    "line 7: duplicate key 'name', first given on line 1": CLEAN + "name: b",
    "line 7: Name: duplicate of the key 'name'": CLEAN + "Name: b",
    "line 2: rates.INT8: duplicate of the key 'int8'": "name: a\nrates: {int8: 1, INT8: 2}",
    "Indent with spaces": "memories:\n\t- size_kib: 1",
    "Remove the Markdown fence": "```yaml\n" + CLEAN,
    "no-break spaces": CLEAN.replace("name: ", "name:\xa0"),
    "Put quotes around": "name: *.onnx",
    "line 3: not plain text": "# 模型模型\nname: a\n\0",
    "line 1: not plain text (control characters are not allowed); save it as YAML": b"\x08\x81\x8d",
    "found duplicate anchor": "a: &x 1\nb: &x 2",
    "line 2: duplicate key 'j'": "a: &x {k: 1}\nb: {<<: *x, j: 1, j: 2}",
    "the file is empty": "# nothing\n",
    "should be a mapping": "- a",
    "a key must be a name": "[a]: 1",
    "tags (!...) are not supported": "name: !!int a",
    "found another document": CLEAN + "---\n" + CLEAN,
    "contains itself": "a: &a [*a]",
    "limit of 100,000 values": ALIAS_BOMB,
    "aliases nest deeper": ALIAS_CHAIN,
    "limit of 32 levels": "a: " + "[" * 40 + "]" * 40,
    "maximum nesting depth": "a: " + "[" * 500_000,
    "limit of 1,048,576 bytes": "#" * 2_000_000,
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_file_place_and_cause(read, message):
    with pytest.raises(ConfigError, match=r"chip\.yaml") as refusal:
        read(REFUSALS[message])
    assert message in str(refusal.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(ConfigError, match=r"none\.yaml: can't be read: No such file"):
        read_yaml(tmp_path / "none.yaml")


def test_merged_data_is_validated_in_place_of_the_file(tmp_path):
    (tmp_path / "chip.yaml").write_text("resident: true\n")
    file = read_yaml(tmp_path / "chip.yaml")
    assert file.validate(Chip, {"name": "base", **file.data}) == Chip(name="base", resident=True)


def test_no_suggestion_for_a_far_miss():
    assert suggestion("banana", ["eyeriss"]) == ""
