"""A line for each cluster, in the user's units."""
