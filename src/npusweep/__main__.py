"""`python -m npusweep`."""

from npusweep.cli.app import main

if __name__ == "__main__":
    main()
