"""Find microRNA precursors in whole genomes."""
