"""`python -m checker FILE [TIMEOUT]`, beside a copy of this package. It exits 0 if proved, 1 if not, 2 if malformed."""

import sys

from . import Malformed, Unproved, read_file, verify_within

try:
    if len(sys.argv) not in (2, 3) or not all(text.isdecimal() and float(text) for text in sys.argv[2:]):
        raise Malformed("give one file and perhaps a timeout in seconds, as in: python -m checker proof.json 60")
    sys.stdout.buffer.write(f"{verify_within(read_file(sys.argv[1]), *map(float, sys.argv[2:]))}\n".encode())
except (Malformed, Unproved) as failure:
    print(f"not verified: {failure}", file=sys.stderr)
    sys.exit(2 if isinstance(failure, Malformed) else 1)
