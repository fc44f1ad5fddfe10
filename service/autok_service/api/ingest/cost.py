"""What a job is likely to need, judged before it runs."""

from autok.spec import Spec

_SECONDS_FOR_A_CELL = 2e-8  # about the pace of the quickest fits, so that the estimate is low
_SECONDS_FOR_A_ROW_OF_AN_FE = 5e-8  # likewise, for one fitness evaluation
_SECONDS_FOR_A_TEXT = 4e-4  # half of what one core takes for a short one, as some are copies
_ROWS_SEARCHED = 1000  # an evolutionary search of a large table runs on a sample
_RESULT_BYTES = 2**15  # a result's fields that do not grow with the table
_BYTES_FOR_A_ROW = 12  # a label as JSON, and a float64 distance
_BYTES_FOR_A_MODEL_CELL = 20  # a float as JSON
_MOST_MODEL_CELLS = 500_000  # a model keeps at most a sample of the rows
_BYTES_FOR_A_RUN = 2**11  # one run's record in a comparison
_ROUND_BYTES = 2**25  # what the parts of a source send back, beside labels


def least_seconds(spec: Spec, n_rows: int, n_columns: int, short_job_seconds: float) -> float:
    """A low estimate, which only orders jobs. The worker corrects it if the job runs longer."""
    search = (spec.max_evaluations or 0) * min(n_rows, _ROWS_SEARCHED) * _SECONDS_FOR_A_ROW_OF_AN_FE
    if spec.target_cs is not None or spec.target_k is not None:
        search = min(search, unknown_seconds(short_job_seconds))  # the target may end it at once
    return 1 + n_rows * n_columns * _SECONDS_FOR_A_CELL + min(search, spec.time_limit or search)


def unknown_seconds(short_job_seconds: float) -> float:
    """For a job that may be short or long: it is worth a try out of turn, after those known to be short."""
    return short_job_seconds / 2


def embedding_seconds(n_texts: int) -> float:
    """What a job of text needs before its search, and so whatever its `time_limit`."""
    return n_texts * _SECONDS_FOR_A_TEXT


def result_bytes(n_rows: int, n_columns: int) -> int:
    """The room to keep for a job's labels, distances, model and report."""
    model_cells = min(n_rows * n_columns, _MOST_MODEL_CELLS)
    return _RESULT_BYTES + _BYTES_FOR_A_ROW * n_rows + _BYTES_FOR_A_MODEL_CELL * model_cells


def source_bytes(most_labels: int) -> int:
    """The same for a job with a source, whose size is not known until it is read."""
    model_bytes = _BYTES_FOR_A_MODEL_CELL * _MOST_MODEL_CELLS
    return _RESULT_BYTES + _BYTES_FOR_A_ROW * most_labels + model_bytes + _ROUND_BYTES


def comparison_bytes(runs: int) -> int:
    """The room to keep for a comparison's runs and their summary."""
    return _RESULT_BYTES + _BYTES_FOR_A_RUN * runs
