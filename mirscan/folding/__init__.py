"""Minimum free energy structures, identical to RNAfold's."""
