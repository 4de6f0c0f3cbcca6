"""Runs the qrcuda program that came with the package."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "qrcuda")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if not os.path.exists(program):
        sys.exit("qrcuda: only a package that pip installed holds the program; run qrcuda itself")
    os.execv(program, ["qrcuda", *sys.argv[1:]])


if __name__ == "__main__":
    main()
