"""The short form of the fault run: one kill of each kind."""

from benchmarks import faults


def test_no_job_is_lost_stuck_or_changed_by_kills(tmp_path):
    outcome = faults.run(tmp_path, jobs=40, kills=5, seed=0)
    assert outcome.kills.keys() == set(faults.VICTIMS)
    assert outcome.restarted > 0
    assert not outcome.faults
