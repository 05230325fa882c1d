"""The partition function, which some feature sets need. Folding itself does not use it."""
