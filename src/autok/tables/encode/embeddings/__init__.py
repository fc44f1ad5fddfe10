"""Encodings that give each row one vector: those of texts and of sparse matrices."""
