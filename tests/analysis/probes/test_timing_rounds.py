from collections import Counter
from itertools import chain, cycle, repeat

import pytest

from npusweep import ConfigError, ModelError
from npusweep.analysis.probes.timers import Timer
from npusweep.analysis.probes.timing_rounds import Journal, time_probes

FAILURE = ModelError("it broke")


class Board:
    """Answers with the next of a model's listed times or errors, and otherwise with 1 ms, or 9 for `e`."""

    def __init__(self, folder, method="ours", **answers):
        self.models = [folder / name for name in "abcdef"]
        for model in self.models:
            if not model.exists():
                model.write_text(model.name)
        self.answers = {
            name: chain(answers.get(name, ()), repeat(9 if name == "e" else 1)) for name in "abcdef"
        }
        self.calls, self.folder, self.method = Counter(), folder, method

    def time_ms(self, model):
        self.calls[model.name] += 1
        if isinstance(answer := next(self.answers[model.name]), BaseException):
            raise answer
        return answer

    def run(self):
        journal = Journal(self.folder / "journal.json", self.method, self.models)
        return time_probes(self.models, Timer(self.method, self.time_ms, 2), journal, lambda *_: None)


def test_only_a_noisy_probe_is_repeated_and_its_spike_is_ignored(tmp_path):
    board = Board(tmp_path, b=[3], c=cycle([1, 2, 4]))
    timings = board.run()
    assert board.calls == {"a": 2, "b": 3, "c": 9, "d": 2, "e": 2, "f": 2}
    assert list(timings.latency_ms.values()) == [1, 1, 2, 1, 9, 1]
    assert timings.noisy == [tmp_path / "c"]


def test_a_probe_that_fails_is_tried_twice_and_stops_no_other(tmp_path):
    board = Board(tmp_path, a=repeat(FAILURE), b=[FAILURE], f=repeat(FAILURE))
    timings = board.run()
    assert timings.failed == {tmp_path / "a": "it broke", tmp_path / "f": "it broke"}
    assert [path.name for path in timings.latency_ms] == list("bcde")
    assert board.calls["a"] == 2


def test_a_command_that_never_works_is_given_up_early(tmp_path):
    board = Board(tmp_path, **dict.fromkeys("abcdef", repeat(FAILURE)))
    with pytest.raises(ConfigError, match="none of several probes could be timed: it broke"):
        board.run()
    assert board.calls.total() == 6


@pytest.mark.parametrize("lost_from", ["cdef", "f"])
def test_a_lost_board_stops_the_run_and_the_next_run_resumes(lost_from, tmp_path):
    with pytest.raises(ConfigError, match="a worked before, but now it broke"):
        Board(tmp_path, a=[1, FAILURE], **dict.fromkeys(lost_from, repeat(FAILURE))).run()
    board = Board(tmp_path)
    assert not board.run().failed
    # One earlier probe is timed once more, to see that the board is the same.
    assert board.calls.total() == 6 + len(lost_from) + 1


def test_only_timings_of_the_same_model_by_the_same_method_are_resumed(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        Board(tmp_path, a=[7], b=[7], c=[KeyboardInterrupt()]).run()
    other = Board(tmp_path, method="another")
    assert set(other.run().latency_ms.values()) == {1, 9}
    assert set(other.calls.values()) == {2}
    (tmp_path / "a").write_text("changed")
    resumed = Board(tmp_path, b=[7, 7])
    assert list(resumed.run().latency_ms.values())[:2] == [1, 7]
    assert (resumed.calls["a"], resumed.calls["b"]) == (2, 2)


def test_timings_are_dropped_if_the_board_has_changed_since(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        Board(tmp_path, a=[5000], b=[4000], c=[KeyboardInterrupt()]).run()
    timings = Board(tmp_path).run()
    assert list(timings.latency_ms.values()) == [1, 1, 1, 1, 9, 1]
    assert "a took 5000 ms then and 1 ms now" in timings.resumption


def test_other_probes_are_tried_if_the_first_ones_fail(tmp_path):
    timings = Board(tmp_path, **dict.fromkeys("abc", repeat(FAILURE))).run()
    assert [path.name for path in timings.latency_ms] == list("def")


def test_a_probe_that_fails_after_one_timing_keeps_it_and_names_the_cause(tmp_path):
    timings = Board(tmp_path, b=[4, FAILURE, FAILURE]).run()
    assert (timings.latency_ms[tmp_path / "b"], timings.failed, timings.noisy) == (
        4,
        {tmp_path / "b": "it broke"},
        [],
    )


def test_one_number_for_every_probe_is_no_measurement(tmp_path):
    with pytest.raises(ConfigError, match="every probe took 1 ms"):
        Board(tmp_path, e=repeat(1)).run()
