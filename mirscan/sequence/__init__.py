"""Nucleotide sequences: reading, encoding and windows."""
