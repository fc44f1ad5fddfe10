"""What `auto` does with embeddings and other very wide rows: it goes by angle and the neighbour graph."""
