"""The default ranker: cut sites, weighed with their context, and adapted to the genome."""
