"""What the API computes itself, and the processes that do it."""
