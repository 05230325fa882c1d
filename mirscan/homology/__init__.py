"""Finding known sequences in a genome."""
