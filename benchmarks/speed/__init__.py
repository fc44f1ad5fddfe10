"""Time autok through every door, each figure beside its peer in the same run. Needs Linux."""
