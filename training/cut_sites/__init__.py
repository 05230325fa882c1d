"""Training the model of cut sites: its examples, genomes, networks and the score's weights."""
