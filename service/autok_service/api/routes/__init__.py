"""The routes, which stay thin: one file for each kind of thing."""
