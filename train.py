"""The same as `faceup train`."""

import sys

from faceup.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
