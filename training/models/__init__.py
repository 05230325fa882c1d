"""One module for each weights file.

Each has `FILE`; the `INPUTS` that it reads, as paths in the data folder; a sentence each for what
it has `SEEN` and what was `LEFT_OUT`; and `build(data, output)`, which returns the families seen.
"""
