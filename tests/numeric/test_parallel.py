"""Work is shared between the allowed cores, however its steps nest."""

import threading
import time

import pytest

from autok.numeric.parallel import core_allowance, parallel_map, unlocked_property

WAIT = 10  # seconds; only a failing test waits this long


def test_nested_steps_keep_their_order_and_use_no_more_than_the_allowance():
    running, most = set(), []

    def leaf(number):
        running.add(number)
        time.sleep(0.001)
        most.append(len(running))
        running.remove(number)
        return number

    with core_allowance(lambda: 3):
        found = parallel_map(lambda start: parallel_map(leaf, range(start, start + 10)), range(0, 20, 10))
    assert found == [list(range(10)), list(range(10, 20))]
    assert max(most) <= 3


def test_an_inner_step_takes_up_the_core_that_falls_idle():
    threads = set()

    def leaf(_):
        threads.add(threading.get_ident())
        time.sleep(0.002 if len(threads) < 2 else 0)

    with core_allowance(lambda: 2):
        parallel_map(lambda count: parallel_map(leaf, range(count)), [0, 2000])
    assert len(threads) >= 2


def test_an_allowance_inside_a_step_holds():
    def alone(count):
        with core_allowance(lambda: 1):
            return set(parallel_map(lambda _: time.sleep(0.001) or threading.get_ident(), range(count)))

    with core_allowance(lambda: 4):
        assert [len(threads) for threads in parallel_map(alone, [1, 20])] == [1, 1]


def test_the_first_failing_item_gives_the_error_even_if_it_fails_last():
    second_failed = threading.Event()

    def fail(number):
        if number:
            second_failed.set()
        assert second_failed.wait(WAIT)
        time.sleep(0 if number else 0.01)
        raise ValueError(f"item {number}")

    with core_allowance(lambda: 2), pytest.raises(ValueError, match="item 0"):
        parallel_map(fail, range(5))


def test_two_instances_work_out_a_property_at_once_and_keep_it():
    both = threading.Barrier(2, timeout=WAIT)

    class Slow:
        @unlocked_property
        def turn(self):
            return both.wait()

    instances = [Slow(), Slow()]
    with core_allowance(lambda: 2):
        turns = parallel_map(lambda each: each.turn, instances)
    assert sorted(turns) == [0, 1]
    assert [each.turn for each in instances] == turns
