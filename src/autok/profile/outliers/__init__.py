"""The rows that lie far from their clusters."""
