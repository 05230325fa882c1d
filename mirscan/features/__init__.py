"""Numeric descriptions of hairpins, in named sets."""
