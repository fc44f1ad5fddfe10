"""The short form of the fault run: one fault of each kind."""

from benchmarks import faults
from benchmarks.fault_kinds import FAULTS


def test_no_job_is_lost_stuck_or_changed_by_faults(tmp_path):
    outcome = faults.run(tmp_path, jobs=6 * len(FAULTS), faults=len(FAULTS), seed=0)
    assert outcome.injected.keys() == FAULTS.keys()
    assert outcome.restarted > 0
    assert not outcome.harmed
