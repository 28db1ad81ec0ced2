import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from npusweep.formats.text_file import read_text


@pytest.fixture(scope="module")
def decode(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "file"

    def decode(content):
        path.write_bytes(content)
        return read_text(path, 10_000, "CSV")

    return decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@given(text=st.text(st.characters(exclude_categories=["C"], include_characters="\t\r\n")))
@example(text="network,latency_ms\nµNPU,1.25\n")
@example(text="# coding: cp1252\nname: é\n")
def test_unicode_is_never_taken_for_another_encoding(decode, encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["name: µNPU", "Größe – 1×3 €", "a" * 5000 + "é\n"])
def test_what_is_not_utf_8_is_windows_1252(decode, text):
    assert decode(text.encode("cp1252")) == text
