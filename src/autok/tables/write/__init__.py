"""The user's rows, written back with their clusters."""
