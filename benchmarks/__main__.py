import os
import sys

if __name__ == "__main__":
    # Idle BLAS threads spin, which would count as CPU time. They are fixed when numpy is first imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from benchmarks.command import main

    sys.exit(main())
