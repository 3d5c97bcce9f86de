"""`python -m checker FILE`, from the folder that holds a copy of this package."""

import sys

from . import main

if len(sys.argv) != 2:
    print("usage: python -m checker FILE", file=sys.stderr)
sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else 2)
