"""Profiles of the clusters of texts and embeddings, whose single columns mean nothing to a reader."""
