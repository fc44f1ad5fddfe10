"""Cluster or score a table that lies in files, a part at a time."""
