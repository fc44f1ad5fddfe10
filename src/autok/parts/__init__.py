"""Cluster a table that is too large to search whole: sample it, search, and label it a part at a time."""
