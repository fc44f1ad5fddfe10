"""Wait for something that another process does."""

import time


def wait_for(condition, seconds=60, interval=0.05):
    """Return the first true value of `condition()`, or fail after `seconds`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(interval)
    return value
