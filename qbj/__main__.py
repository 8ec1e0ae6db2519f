"""Lets `python -m qbj` stand for `qbj`."""

from qbj.cli.main import main

if __name__ == "__main__":
    main()
