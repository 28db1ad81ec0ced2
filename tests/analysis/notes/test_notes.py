from dataclasses import replace
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from sample_run import GOOD, SIMULATION

from npusweep.analysis.advice.model_search import shortfalls
from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.notes.counted_work import Assumption
from npusweep.analysis.notes.idle_keys import KeysWithoutEffect
from npusweep.analysis.notes.memory import DoesNotFit, DramMissing, DramTooSmall, FlashTooSmall, SramTooSmall
from npusweep.analysis.notes.note import Note
from npusweep.sweep.jobs import job_files
from npusweep.sweep.runs.records import PairRecord
from npusweep.sweep.runs.schema import result_row

MISFIT = DoesNotFit(
    (
        FlashTooSmall(3 << 20, 2),
        DramTooSmall(3 << 20, 2),
        SramTooSmall(4096, 1, True),
        DramMissing("a. b", "why"),
    )
)


def example_of(hint):
    if get_origin(hint) is Literal:
        return get_args(hint)[0]
    if get_origin(hint) is tuple:
        return tuple(example_of(one) for one in get_args(hint) if one is not ...)
    return {str: "text", int: 2, float: 0.5, bool: True}[hint]


@pytest.mark.parametrize("kind", get_args(get_args(Note)[0]), ids=lambda kind: kind.__name__)
def test_every_kind_of_note_survives_json_and_has_a_sentence(kind):
    hints = get_type_hints(kind)
    note = MISFIT if kind is DoesNotFit else kind(**{name: example_of(hint) for name, hint in hints.items()})
    simulation = replace(SIMULATION, typed_notes=(note,))
    decoded = job_files.SIMULATION.decode(job_files.SIMULATION.encode(simulation))
    assert decoded.typed_notes == (note,)
    (sentence,) = decoded.notes
    assert sentence == str(note) != repr(note)


def test_an_assumption_that_reads_like_a_memory_shortfall_is_not_taken_for_one():
    simulation = replace(SIMULATION, typed_notes=(Assumption(str(MISFIT)),))
    assert (simulation.fit_note, shortfalls(simulation, BudgetLimits())) == (None, [])


def test_a_shortfall_keeps_a_name_that_has_a_full_stop():
    simulation = replace(SIMULATION, fits=False, typed_notes=(MISFIT,))
    assert shortfalls(simulation, BudgetLimits())[-1].endswith("'a. b' must lie off chip, because why")


def test_the_row_of_a_pair_that_does_not_fit_gives_the_reason_first():
    simulation = replace(SIMULATION, fits=False, typed_notes=(Assumption("batch 1"), MISFIT))
    row = result_row(PairRecord(replace(GOOD, hub_note="offline"), "chip", simulation))
    assert row.notes == (str(MISFIT), "offline", "batch 1")


def test_keys_without_effect_are_named_with_the_reason():
    assert str(KeysWithoutEffect(("a", "b.c"), "`cascades` is off")) == (
        "The device's keys `a`, `b.c` have no effect, because `cascades` is off. "
        "Set them to `null` to silence this note."
    )
