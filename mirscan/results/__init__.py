"""From scored hairpins to the files that users read."""
