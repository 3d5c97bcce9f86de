"""`python -m checker FILE`, beside a copy of this package. It exits with 0 if proved, 1 if not, and 2 if malformed."""

import sys

from . import Malformed, Unproved, read_file, verify

try:
    if len(sys.argv) != 2:
        raise Malformed("give one file, as in: python -m checker proof.json")
    sys.stdout.buffer.write(f"{verify(read_file(sys.argv[1]))}\n".encode())
except (Malformed, Unproved) as failure:
    print(f"not verified: {failure}", file=sys.stderr)
    sys.exit(2 if isinstance(failure, Malformed) else 1)
