"""`python -m checker FILE`, from the folder that holds a copy of this package."""

import argparse
import sys

from . import main

parser = argparse.ArgumentParser(description="Verify a certificate: 0 if proved, 1 if not, 2 if it is malformed.")
parser.add_argument("file", help="the certificate, in JSON")
sys.exit(main(parser.parse_args().file))
