from collections import Counter
from itertools import chain, cycle, repeat

import pytest

from npusweep import ConfigError, ModelError
from npusweep.analysis.probes.timers import Timer
from npusweep.analysis.probes.timing_rounds import Journal, time_probes

FAILURE = ModelError("it broke")


class Board:
    """Answers for each model with the next of its listed times or errors, and otherwise with 1 ms."""

    def __init__(self, folder, method="ours", **answers):
        self.models = [folder / name for name in "abcdef"]
        for model in self.models:
            if not model.exists():
                model.write_text(model.name)
        self.answers = {name: chain(answers.get(name, ()), repeat(1)) for name in "abcdef"}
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
    assert list(timings.latency_ms.values()) == [1, 1, 2, 1, 1, 1]
    assert timings.noisy == [tmp_path / "c"]


def test_a_probe_that_fails_is_tried_twice_and_stops_no_other(tmp_path):
    board = Board(tmp_path, a=repeat(FAILURE), b=[FAILURE], f=repeat(FAILURE))
    timings = board.run()
    assert timings.failed == {tmp_path / "a": "it broke", tmp_path / "f": "it broke"}
    assert [path.name for path in timings.latency_ms] == list("bcde")
    assert board.calls["a"] == 2


def test_a_command_that_never_works_is_given_up_early(tmp_path):
    board = Board(tmp_path, **dict.fromkeys("abcdef", repeat(FAILURE)))
    with pytest.raises(ConfigError, match="not even the plainest probes could be timed: it broke"):
        board.run()
    assert board.calls.total() == 3


@pytest.mark.parametrize("lost_from", ["cdef", "f"])
def test_a_lost_board_stops_the_run_and_the_next_run_resumes(lost_from, tmp_path):
    with pytest.raises(ConfigError, match="a worked before, but now it broke"):
        Board(tmp_path, a=[1, FAILURE], **dict.fromkeys(lost_from, repeat(FAILURE))).run()
    board = Board(tmp_path)
    assert not board.run().failed
    assert board.calls == {name: 2 if name in lost_from else 1 for name in "abcdef"}


def test_only_timings_of_the_same_model_by_the_same_method_are_resumed(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        Board(tmp_path, a=[7], b=[7], c=[KeyboardInterrupt()]).run()
    other = Board(tmp_path, method="another")
    assert set(other.run().latency_ms.values()) == {1}
    assert set(other.calls.values()) == {2}
    (tmp_path / "a").write_text("changed")
    resumed = Board(tmp_path, b=[7])
    assert list(resumed.run().latency_ms.values())[:2] == [1, 7]
    assert (resumed.calls["a"], resumed.calls["b"]) == (2, 1)
