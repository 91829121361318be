"""Tools for working on faceup. They are not installed with it."""
