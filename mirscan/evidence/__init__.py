"""Optional evidence about hairpins: annotations, small-RNA reads and related genomes."""
