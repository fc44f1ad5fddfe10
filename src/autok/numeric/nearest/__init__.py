"""Compiled searches for the nearest centre, prototype or Gaussian component of each row."""
