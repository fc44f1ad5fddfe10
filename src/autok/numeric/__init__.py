"""Array types, compiled kernels and threads: what every layer above computes with."""
