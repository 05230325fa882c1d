"""The command line: parse, call a stage, report errors."""
