"""The evaluator that every evolutionary method scores with, and its compiled parts."""
