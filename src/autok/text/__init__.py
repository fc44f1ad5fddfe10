"""Embedding texts and cutting them into terms. Only tables with text import these slow modules."""
