"""`python -m exactev`."""

import sys

from exactev.cli import main

sys.exit(main())
