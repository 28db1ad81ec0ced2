import math
import random

import pytest

from npusweep.sweep.jobs.pair_queue import PairQueue


def queue_of(sizes, width):
    queue = PairQueue(width)
    for model, size in enumerate(sizes):
        for device in range(size):
            queue.add(model, (model, device))
    return queue


def test_a_worker_stays_with_its_model_and_then_helps_with_the_last():
    queue = queue_of([2, 4], width=2)
    assert list(queue.due()) == [(0, 0), (1, 0)]
    for finished, started in ((1, (1, 1)), (0, (0, 1)), (0, (1, 2))):
        queue.finish(finished)
        assert list(queue.due()) == [started]


@pytest.mark.parametrize("width", [1, 3, math.inf])
def test_each_pair_runs_once_and_no_worker_waits_while_one_is_left(width):
    chance, sizes = random.Random(0), [5, 1, 9, 2]
    queue, running, done = queue_of(sizes, width), [], []
    while running := [*running, *queue.due()]:
        assert len(running) == min(width, sum(sizes) - len(done))
        done.append(running.pop(chance.randrange(len(running))))
        queue.finish(done[-1][0])
    assert sorted(done) == [(model, device) for model, size in enumerate(sizes) for device in range(size)]
