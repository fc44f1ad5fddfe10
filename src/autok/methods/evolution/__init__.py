"""The evolutionary methods: one encoding, one evaluator, one file for each method."""
