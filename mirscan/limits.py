"""Sizes past which input is refused. Each is well above real use."""

# Folding takes memory in proportion to the square of the length: 0.8 GB at this limit.
LONGEST_FOLD = 10_000
LARGEST_WINDOW = 3_000
MOST_RECORDS = 50_000_000
LONGEST_RECORD = 2**33
LONGEST_PRECURSOR = 3_000  # miRBase's longest has 2,354 nt
MOST_POSITIVES = 500_000
LONGEST_LIST = 10_000_000
LONGEST_FLANK = 100_000
