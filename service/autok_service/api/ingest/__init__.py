"""From the body of a request to a checked table that is ready to store."""
