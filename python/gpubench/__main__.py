"""The `gpubench` command: the program in this package, with this interpreter for scripts."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / "gpubench"
    os.environ["GPUBENCH_PYTHON"] = sys.executable
    os.execv(program, ["gpubench", *sys.argv[1:]])


if __name__ == "__main__":
    main()
