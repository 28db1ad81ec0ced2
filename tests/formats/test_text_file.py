import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from npusweep.errors import ConfigError
from npusweep.formats.csv_table import read_table
from npusweep.formats.text_file import read_text
from npusweep.formats.yaml_file import read_yaml


@pytest.fixture(scope="module")
def decode(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "file"

    def decode(content):
        path.write_bytes(content)
        return read_text(path, 10_000, "CSV")

    return decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@given(text=st.text(st.characters(exclude_categories=["C"], include_characters="\t\r\n"), min_size=1))
@example(text="name: µNPU")
@example(text="network,latency_ms\nµNPU,1.25\n")
@example(text="# coding: cp1252\nname: é\n")
def test_unicode_is_never_taken_for_another_encoding(decode, encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["name: µNPU", "Größe – 1×3 €", "a" * 5000 + "é\n"])
def test_what_is_not_utf_8_is_windows_1252(decode, text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-32"])
def test_an_empty_file_is_empty_text(decode, encoding):
    assert decode("".encode(encoding)) == ""


def test_a_utf_16_file_with_only_its_byte_order_mark_is_refused(tmp_path):
    """The decoding library looks for a byte-order mark only in a file of four bytes or more."""
    (tmp_path / "file").write_bytes("".encode("utf-16"))
    with pytest.raises(ConfigError, match="should be a mapping"):
        read_yaml(tmp_path / "file")
    with pytest.raises(ConfigError, match="no header line"):
        read_table(tmp_path / "file", "network")


@pytest.mark.parametrize(
    "content",
    [b"PK\x03\x04\x14\x00" + bytes(range(256)), "network,fps\na,1\n".encode("utf-16-le")],
    ids=["a workbook", "UTF-16 without a byte-order mark"],
)
def test_a_binary_file_is_refused_as_not_text(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ConfigError, match=r"not plain text .* save it as YAML, in UTF-8"):
        read_yaml(tmp_path / "file")
    with pytest.raises(ConfigError, match="not text; save it as CSV, in UTF-8"):
        read_table(tmp_path / "file", "network")
