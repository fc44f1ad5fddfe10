"""Scaling, missing values, outliers and sampling: once, for every method."""
