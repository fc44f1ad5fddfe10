"""How much of a table is held at once. Only its shape counts, so that it is the same wherever it lies."""

_WHOLE_ROWS, _WHOLE_CELLS = 1_000_000, 40_000_000  # a search of so many needs about 1 GB
_SAMPLE_ROWS, _SAMPLE_CELLS = (2500, 2**18), 2**23  # the most rows hold 26 of a group of one in 10,000
_BATCH_CELLS, _FEWEST_BATCH_ROWS = 2**20, 4096  # a batch stays in the cache, yet repays a step a column


def is_searched_whole(n_rows: int, width: int) -> bool:
    return n_rows <= _WHOLE_ROWS and n_rows * width <= _WHOLE_CELLS


def sample_size(width: int) -> int:
    fewest, most = _SAMPLE_ROWS
    return max(fewest, min(most, _SAMPLE_CELLS // width))


def batch_size(width: int) -> int:
    return max(_FEWEST_BATCH_ROWS, _BATCH_CELLS // width)
