"""Cluster profiles, charts and the HTML report."""
