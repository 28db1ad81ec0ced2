"""Tell a compiler's refusal from its failure, with a stand-in for RKNN-Toolkit2."""

import pytest
from vendor_models import convolution, fake_rknn

from npusweep.analysis.vendors.session import CompilerSession
from npusweep.analysis.vendors.target import CompilerTarget


def verdict_of(environment, name="rknn", chip="rk3588", precision="int8", **options):
    with CompilerSession(name, environment=environment, **options) as compiler:
        return compiler.ask(convolution(), CompilerTarget(chip, precision)).verdict


@pytest.mark.parametrize(
    ("build", "compiles", "message"),
    [
        ("print('E build: No If here!'); raise ValueError", False, "No If here!"),
        ("print('E RKNN: Failed to config layer: 3'); os.abort()", False, "Failed to config layer: 3"),
        ("print('last words'); os.abort()", None, "the compiler crashed (Aborted): last words"),
        ("os._exit(0)", None, "the compiler crashed (exit status 0)"),
        ("raise KeyError('Foo')", None, "the compiler failed with an internal error: KeyError: 'Foo'"),
        ("print('no idea'); return -1", None, "the compiler failed with an internal error: no idea"),
        ("return 0", None, "the compiler built the model, but printed no table of layers"),
        ("os.kill(os.getppid(), 9); os._exit(0)", None, "the compiler ended unexpectedly"),
    ],
)
def test_only_a_stated_reason_is_a_refusal(tmp_path, build, compiles, message):
    verdict = verdict_of(fake_rknn(tmp_path, build))
    assert (verdict.compiles, verdict.message) == (compiles, message)


def test_a_hang_ends_at_the_time_limit(tmp_path):
    verdict = verdict_of(fake_rknn(tmp_path, "time.sleep(600)"), time_limit_s=0.2)
    assert verdict.message == "the compiler was stopped at the time limit of 0.2 s"


def test_a_damaged_environment_gives_the_cause(tmp_path):
    verdict = verdict_of(fake_rknn(tmp_path), name="qnn", chip="v75")
    assert (
        verdict.message == "the compiler could not be started: ModuleNotFoundError: No module named 'numpy'"
    )


def test_an_unknown_target_or_precision_lists_the_known_ones(tmp_path):
    environment = fake_rknn(tmp_path)
    assert verdict_of(environment, "qnn", "v99").message == "it has no target 'v99', only v68, v73, v75, v79"
    assert "no precision 'fp32', only int8" in verdict_of(environment, precision="fp32").message
