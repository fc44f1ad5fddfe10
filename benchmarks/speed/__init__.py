"""Time autok through every interface, each figure beside its peer in the same run. Needs Linux."""
