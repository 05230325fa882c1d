"""The run folder, its parts, and the executors that work on them."""
