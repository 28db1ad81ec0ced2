import pytest

from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.errors import ConfigError


def read(tmp_path, content, device="board"):
    path = tmp_path / "m.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(one.network, one.latency_ms) for one in read_measurements(path, device)]


@pytest.mark.parametrize(
    "content",
    [
        "network,latency_ms\nré,1.25\nb,1250\n",
        "\ufeffNetwork, Latency (ms)\r\n\r\nré, 1.25\r\n,\r\nb, 1250\r\n",
        "Board run, May\n\nNETWORK;latency_ms;note\nré;1,25;\nb;1.250;cold\n".encode("cp1252"),
        "network\tlatency_ms\nré\t1.25\nb\t1,250.0\n".encode("utf-16"),
        "sep=;\nfps;network\n800;ré\n# slow\n0,8;b\n",
        'network,latency_ms\nré,1.25\nb,"1,250"\n',
        "device,network,latency_ms\nboard,ré,1.25\nother,x,3\nBoard,b,1250\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == [("ré", 1.25), ("b", 1250)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("network;latency_ms\na;1,250\n", "line 2: latency_ms: '1,250' may be a decimal or thousands"),
        ("network,latency_ms\na,1,25\n", "line 2: more cells than the header"),
        ("network,latency_ms\n\na,fast\n", "line 3: latency_ms: 'fast' should be a number"),
        ("network,latency_ms\na,0\n", "line 2: latency_ms: should be above 0"),
        ("network,latency_ms\na,nan\n", "finite"),
        ("network,fps\na,\n", "line 2: has neither"),
        ("network,time\na,1\n", "needs a `latency_ms` or an `fps` column"),
        ("network,fps,layers\na,1,x\n", "Did you mean 'layer'"),
        ("network,fps,precision\na,1,int7\n", "line 2: precision: .*Did you mean 'int8'"),
        ("network,fps,precison\na,1,int8\n", "Did you mean 'precision'"),
        ("network,fps,FPS\na,1,2\n", "`fps` is there twice"),
        ("network,fps\n", "has no measurements"),
        ("", "no header line"),
        pytest.param("x" * (5 << 20), "larger than the limit", id="huge"),
    ],
)
def test_a_wrong_file_names_the_line_and_the_cause(tmp_path, content, message):
    with pytest.raises(ConfigError, match=message):
        read(tmp_path, content)


def test_a_misspelt_role_is_refused_but_other_text_is_allowed(tmp_path):
    path = tmp_path / "m.csv"
    path.write_text("network,latency_ms,graph\na,1,Probe\nb,2,b_v2.onnx\n")
    assert [one.graph for one in read_measurements(path, "")] == ["probe", "same"]
    path.write_text("network,latency_ms,graph\na,1,prob\n")
    with pytest.raises(ConfigError, match=r"line 2: graph: .*Did you mean 'probe'"):
        read_measurements(path, "")
