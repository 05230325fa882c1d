"""Allows `python -m mirscan`."""

from mirscan.cli.main import main

if __name__ == "__main__":
    main()
