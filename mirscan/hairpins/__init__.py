"""Cutting stem-loops out of folded windows."""
