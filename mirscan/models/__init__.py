"""Classifiers and their metrics."""
