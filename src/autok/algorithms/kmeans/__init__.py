"""K-means: Lloyd's steps, and the searches that are built on them."""
