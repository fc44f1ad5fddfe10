"""Train the judge that `auto` ships, on generated data alone: `python -m training`."""
