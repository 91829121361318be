"""The same as `faceup evaluate`."""

import sys

from faceup.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
