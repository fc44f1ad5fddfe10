"""Clustering algorithms that take arrays and return arrays. They know no spec."""
