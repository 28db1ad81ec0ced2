"""Advice for a refused pair compiles when it is pasted, and no other advice is ever refused."""

import random
from itertools import combinations

import numpy as np
import onnx
import onnx_ir
import pytest
from graphs import parsed
from onnx_text import feeds, run
from pasting import OnePair, lowered
from refusing import chain, graph_of

from npusweep import CustomGraphOptimizer, freeze, load, simulate
from npusweep.analysis.advice.adviser import Adviser
from npusweep.analysis.advice.compiling_parts import largest_parts
from npusweep.analysis.advice.targets import target_for
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.compiler.plan.refusal import Refusal
from npusweep.sweep.runs.records import PairRecord
from npusweep.sweep.runs.schema import advice_rows, result_row

NO_FALLBACK = {"device": "eyeriss", "operators": ["Conv", "Relu", "Add"], "fallback": "none"}


@pytest.fixture
def pair_of(tmp_path):
    def make(model, device=NO_FALLBACK, rest="", **keys):
        onnx.save(model, tmp_path / "net.onnx")
        return OnePair(tmp_path, {"path": "net.onnx"} | keys, device, rest)

    return make


def assert_pasting_works(pair, found):
    assert found.advice
    for one in found.advice:
        after = pair.simulated(one.scope, one.entry)
        assert after.latency_ms == pytest.approx(one.after_ms), one.action
        assert (one.saving_ms is None) == found.is_refused


def with_vendor(pair, vendor):
    job, device = pair.read()
    record, graph = lowered(job)
    found = simulate(graph, device, advise=True, vendor=vendor)
    return found.with_advice(Adviser(job, record).advise(target_for(job, record.options, found, device)))


@pytest.mark.parametrize(
    ("operators", "where", "left"),
    [
        ("Conv Relu Conv Sin Relu", "before node 'sin4' (Sin)", "none"),
        ("Sin Conv Relu Conv", "after node 'sin1' (Sin)", "none"),
        ("Conv Relu Conv Sin Conv", "before node 'sin4' (Sin)", "33.3%"),
        ("Conv Sin Conv Relu Conv", "after node 'sin2' (Sin)", "33.3%"),
        ("Conv Sin Conv Relu Conv Cos Conv", "after node 'sin2' (Sin) and before node 'cos6' (Cos)", "50.0%"),
    ],
)
def test_the_largest_part_that_compiles_is_advised_with_its_figure(pair_of, operators, where, left):
    pair = pair_of(chain(*operators.split()))
    found = pair.advised()
    assert (
        found.advice[0].action
        == f"Keep only the part {where}, which leaves {left} of the MACs to the application"
    )
    assert found.remedy.startswith(f"To make it compile, edit the model's entry: keep only the part {where}")
    assert [one.scope for one in found.advice] == ["model", "device"]
    assert_pasting_works(pair, found)


@pytest.mark.parametrize("seed", range(8))
def test_no_part_of_a_random_graph_is_larger_than_the_advised_one(pair_of, seed):
    """The oracle tries every set of nodes that has no refused node, and that no path leaves and re-enters."""
    chance, lines, above = random.Random(seed), [], {"x": set()}
    for at, op in enumerate(chance.sample(["Conv"] * 4 + ["Add"] * 2 + ["Sin"], 7)):
        sources = [list(above)[-1], *[chance.choice(list(above))] * (op == "Add")]
        lines.append(f"{op}{at} = {op}({', '.join(sources + [f'w{at}'] * (op == 'Conv'))})")
        above[f"{op}{at}"] = set(sources).union(*map(above.get, sources))
    weights = {f"w{at}": (8, 8, 3, 1) for at in range(7)}
    text = " ".join(lines).replace("Conv(", "Conv<pads=[1,0,1,0]>(")
    pair = pair_of(
        parsed(f"g (float[1,8,4,4] x) => (float[1,8,4,4] {list(above)[-1]}) {{ {text} }}", **weights)
    )
    allowed = [name for name in above if name[:3] in ("Con", "Add")]
    parts = (set(part) for size in range(1, 7) for part in combinations(allowed, size))
    most = max(
        sum(name.startswith("Conv") for name in part)
        for part in parts
        if not any(
            above[outer] & part and any(outer in above[one] for one in part) for outer in above.keys() - part
        )
    )
    found = pair.advised()
    assert pair.simulated("model", found.advice[0].entry).macs == found.macs * most // 4


def test_retraining_comes_before_a_cut_that_loses_layers_and_both_are_listed(pair_of):
    pair = pair_of(chain("Conv", "Selu", "Conv"))
    found = pair.advised()
    assert [one.action[:22] for one in found.advice[:2]] == [
        "Replace Selu with Relu",
        "Keep only the part bef",
    ]
    assert_pasting_works(pair, found)


def test_a_precision_that_the_npu_has_is_advised(pair_of):
    pair = pair_of(chain("Conv", "Relu"), "hailo-8", precision="fp32")
    found = pair.advised()
    assert found.advice[0].entry == {"precision": "int8"}
    assert_pasting_works(pair, found)


def test_a_composite_operator_is_cut_off_whole(pair_of):
    model = parsed(
        """g (float[1,8,4,4] x, bool c) => (float[1,8,4,4] y) { a = Conv(x, w)
            y = If<then_branch = t () => (float[1,8,4,4] p) { r = Relu(a) p = Sin(r) },
                   else_branch = e () => (float[1,8,4,4] q) { q = Add(a, a) }>(c) }""",
        w=(8, 8, 1, 1),
    )
    pair = pair_of(model)
    found = pair.advised()
    assert found.advice[0].entry["optimization"]["custom_optimizers"] == [
        {"name": "cut_outputs", "parameter_map": {"tensors": ["a"]}}
    ]
    assert_pasting_works(pair, found)


@pytest.mark.parametrize(
    ("inner", "expected"), [("b", {"cut_outputs": ["a"]}), ("side", {"cut_inputs": ["a", "s"]})]
)
def test_a_part_neither_ends_nor_starts_at_a_tensor_that_the_model_lacks(inner, expected):
    text = {
        "b": "a = Conv(x, w) b = Relu(a) s = Sin(x) y = Add(b, s)",
        "side": "a = Relu(x) side, other = Split(a) s = Sin(other) t = Add(s, side) y = Conv(t, w)",
    }[inner]
    graph = graph_of(parsed(f"g (float[2,8,4,4] x) => (float[n,8,4,4] y) {{ {text} }}", w=(8, 8, 1, 1)))
    change = next(largest_parts(graph, [Refusal("s", "Sin", "no")], [inner]))
    cuts = {one["name"]: one["parameter_map"]["tensors"] for one in change.optimizers}
    assert cuts == expected


def test_a_cut_is_combined_with_a_change_that_meets_the_budget(pair_of):
    model = parsed("g (float[1,8,h,v] x) => (float[1,8,h,v] y) { a = Conv(x, w) y = Sin(a) }", w=(8, 8, 1, 1))
    dims = {"h": 128, "v": 128}
    limit_ms = 0.8 * pair_of(model, dims=dims).advised().advice[0].after_ms
    pair = pair_of(model, dims=dims, budget={"latency_ms": limit_ms})
    found = pair.advised()
    assert [(one.mends, one.after_ms <= limit_ms) for one in found.advice[:2]] == [
        (True, True),
        (False, False),
    ]
    assert "shrink the input" in found.remedy
    assert_pasting_works(pair, found)


def test_a_remedy_that_still_breaks_the_budget_says_so_and_has_its_keys(pair_of):
    pair = pair_of(chain("Conv", "Sin"), budget={"latency_ms": 1e-9})
    record = PairRecord(lowered(pair.read()[0])[0], "chip", pair.advised())
    row, advice = result_row(record), advice_rows(record)[0]
    assert "This remains: latency of" in row.remedy
    assert "cut_outputs" in row.remedy_entry
    assert (advice.mends, advice.saving_ms) == (False, None)
    assert advice.after_ms > 0


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"device": NO_FALLBACK | {"operators": ["Relu"]}}, "no cut leaves a part that has layers"),
        ({"rest": "optimization: {level: disabled}"}, "level `disabled` runs no plug-in"),
    ],
)
def test_if_nothing_helps_the_remedy_says_why(pair_of, keys, reason):
    found = pair_of(chain("Conv", "Sin"), **keys).advised()
    assert found.remedy.startswith("No change that npusweep can try makes the model compile")
    assert reason in found.remedy
    assert [one for one in found.advice if one.scope == "model"] == []


def test_a_faster_change_that_would_be_refused_is_not_advised(pair_of):
    device = {"device": "eyeriss", "operators": ["Conv"], "refused_operators": ["Relu"]}
    found = pair_of(chain("Conv", "Selu", "Conv"), device, budget={"latency_ms": 1e-9}).advised()
    assert not any("Relu" in text for text in (found.remedy, *(one.action for one in found.advice)))
    [outcome] = [one.outcome for one in found.attempts if one.action == "Replace Selu with Relu"]
    assert outcome.startswith("wouldn't compile: node")


def test_a_precision_that_would_be_refused_is_not_advised(pair_of):
    device = {"device": "hailo-8", "limits": {"Conv": {"max_bits": 8}}}
    found = pair_of(chain("Conv"), device, precision="w4a8").advised()
    assert found.compiles
    assert {one.outcome[:16] for one in found.attempts if one.action.endswith("16")} == {"wouldn't compile"}


def test_a_model_that_only_the_vendor_compiles_gets_the_usual_advice(pair_of):
    found = with_vendor(pair_of(chain("Conv", "Sin", "Conv", "Selu")), VendorVerdict("Acme 1", True))
    assert found.remedy is None
    assert next(one for one in found.advice if one.action == "Replace Selu with Relu").saving_ms > 0


def test_nothing_is_promised_for_a_model_that_only_the_vendor_refuses(pair_of):
    found = with_vendor(pair_of(chain("Conv", "Selu"), "eyeriss"), VendorVerdict("Acme 1", False))
    assert found.advice == ()
    assert "npusweep's rules find no cause" in found.remedy


def test_no_remedy_is_promised_for_cpu_operators_that_only_the_vendor_has(pair_of):
    pair = pair_of(chain("Conv", "Relu"), "eyeriss", budget={"no_fallback": True})
    found = with_vendor(pair, VendorVerdict("Acme 1", True, ("Relu",)))
    assert not any(one.mends for one in found.advice)
    assert "Acme 1 leaves operators on the CPU" in found.remedy


def cut_at(model, tensors):
    return freeze(
        load(model, name="net"), custom_optimizers=[CustomGraphOptimizer("cut_inputs", {"tensors": tensors})]
    )


def test_the_plug_in_cut_inputs_keeps_exactly_the_rest_of_the_model():
    whole, head = chain("Conv", "Sin", "Conv", "Tanh"), chain("Conv", "Sin")
    rest = onnx_ir.to_proto(cut_at(whole, ["sin2"]).model.onnx)
    assert ([one.name for one in rest.graph.input], len(rest.graph.initializer)) == (["sin2"], 1)
    feed = next(feeds(whole))
    np.testing.assert_allclose(run(rest, {"sin2": run(head, feed)[0]})[0], run(whole, feed)[0], rtol=1e-6)


def test_the_plug_in_cut_inputs_names_a_tensor_that_does_not_exist():
    report = cut_at(chain("Conv", "Sin"), ["conv11"]).passes[-1]
    assert report.status == "rolled_back"
    assert "no tensor called 'conv11'" in report.note


@pytest.mark.parametrize(
    ("operators", "fallback", "rest"),
    [
        ("Conv Relu Conv Sin Conv", "none", ""),
        ("Conv Gelu Conv", "anywhere", ""),
        ("Conv Gelu Conv", "anywhere", "budget: {no_fallback: true}"),
    ],
)
def test_an_unknown_verdict_changes_no_advice(pair_of, operators, fallback, rest):
    device = NO_FALLBACK | {"name": "chip", "fallback": fallback}
    known, unknown = (
        pair_of(chain(*operators.split()), device | {"limits_known": is_known}, rest).advised()
        for is_known in (True, False)
    )
    assert unknown.compiles is (False if fallback == "none" else None)
    assert {one.scope for one in unknown.advice} == {"model", "device"}
    assert (unknown.advice, unknown.remedy) == (known.advice, known.remedy)
