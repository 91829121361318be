"""Games in a terminal: the loop of `faceup play`, and the text that its kindred commands print."""
