"""Scores for a partition."""
