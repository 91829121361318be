"""The server, its store and its web page. `faceup serve` runs it."""
