"""What a job is likely to need, judged before it runs."""

from autok.spec import Spec

_SECONDS_FOR_A_CELL = 2e-8
_SECONDS_FOR_A_ROW_OF_AN_FE = 5e-8
_ROWS_SEARCHED = 1000


def least_seconds(spec: Spec, n_rows: int, n_columns: int, short_job_seconds: float) -> float:
    """A low estimate, which only orders jobs. One that proves longer is found out as it runs."""
    search = (spec.max_evaluations or 0) * min(n_rows, _ROWS_SEARCHED) * _SECONDS_FOR_A_ROW_OF_AN_FE
    if spec.target_cs is not None or spec.target_k is not None:
        search = min(search, short_job_seconds / 2)  # the target may end it at once, so it is worth a try
    return 1 + n_rows * n_columns * _SECONDS_FOR_A_CELL + min(search, spec.time_limit or search)


def result_bytes(n_rows: int, n_columns: int) -> int:
    """The room to keep for a job's labels, distances, model and report."""
    return 2**15 + 12 * n_rows + 20 * min(n_rows * n_columns, 500_000)


def comparison_bytes(runs: int) -> int:
    """The room to keep for a comparison's runs and their summary."""
    return 2**15 + 2**11 * runs
