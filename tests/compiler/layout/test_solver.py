import random
from itertools import product

import pytest

from npusweep import LayoutOptimizer, LayoutPlan, OperationType
from npusweep.compiler.layout.layout_graph import LayoutChoice, LayoutOperator
from npusweep.compiler.layout.problem import Problem
from npusweep.compiler.layout.solver import solve
from npusweep.devices.data_layout import DataLayout

LAYOUTS = [DataLayout.NCHW, DataLayout.NHWC, DataLayout.NHCWB16, DataLayout.NC1HWC2]


def random_problem(seed, size=6):
    """Return a random layout problem.

    It can have fan-out, joins, an input that is read twice, operators that change the layout, and operators
    with only one choice of layout.
    """
    rng = random.Random(seed)
    operators = []
    for tensor in range(size):
        inputs = tuple(rng.choices(range(tensor), k=rng.randint(1, 3))) if tensor else ()
        choices = tuple(
            LayoutChoice(
                (layout,) * len(inputs),
                (rng.choice(LAYOUTS) if rng.random() < 0.2 else layout,),
                rng.randint(0, 20),
                preferred=at == 0,
            )
            for at, layout in enumerate(rng.sample(LAYOUTS, rng.choice([1, 2, 3, 3])))
        )
        operators.append(LayoutOperator(inputs, (tensor,), choices))
    prices = {key: rng.randint(0, 15) for key in product(range(size), LAYOUTS, LAYOUTS)}
    return Problem(operators, lambda *key: prices[key])


def plan_cost(problem, plan):
    chosen = [operator.choices[at] for operator, at in zip(problem.operators, plan, strict=True)]
    copies = {
        (tensor, chosen[tensor].writes[0], layout)
        for operator, choice in zip(problem.operators, chosen, strict=True)
        for tensor, layout in zip(operator.inputs, choice.reads, strict=True)
        if layout != chosen[tensor].writes[0]
    }
    return sum(choice.cost for choice in chosen) + sum(problem.conversion_cost(*copy) for copy in copies)


def brute_force(problem):
    plans = product(*(range(len(operator.choices)) for operator in problem.operators))
    return min(plan_cost(problem, plan) for plan in plans)


def test_the_plan_equals_brute_force():
    for seed in range(1000):
        problem = random_problem(seed)
        solution = solve(problem)
        assert solution.proven
        assert plan_cost(problem, solution.picks) == problem.cost(solution.picks) == brute_force(problem), (
            seed
        )


@pytest.mark.parametrize("max_entries", [0, 20])
def test_the_integer_program_equals_brute_force(max_entries):
    for seed in range(40):
        problem = random_problem(seed)
        solution = solve(problem, max_entries=max_entries)
        assert solution.proven
        assert plan_cost(problem, solution.picks) == brute_force(problem), seed


def test_out_of_time_it_says_so_and_is_no_worse_than_greedy():
    problem = random_problem(1, size=300)
    solution = solve(problem, time_limit_s=0, max_entries=0)
    assert not solution.proven
    assert plan_cost(problem, solution.picks) <= plan_cost(problem, problem.greedy_picks())


def one_convolution(**settings):
    operations = [(OperationType.Convolution, ["a", "b"], "cpu")]
    return LayoutPlan.optimize([("a", "NCHW"), ("b", "Auto")], operations, LayoutOptimizer(**settings))


def test_a_preference_may_name_its_layouts():
    key = ("cpu", OperationType.Convolution)
    assert one_convolution(preferences={key: ["NCHW"]}).optimal_layout("b") == "NCHW"
    with pytest.raises(ValueError, match=r"operation 0 .*'NCWH' is none of"):
        one_convolution(preferences={key: ["NCWH"]})


@pytest.mark.parametrize("batch", [None, "N", -1])
def test_a_dynamic_shape_names_its_tensor(batch):
    with pytest.raises(ValueError, match="tensor 'a': the shape"):
        one_convolution(shapes={"a": (batch, 3, 8, 8)})
