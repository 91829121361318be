"""Write the recorded files again from the code as it stands. `git diff` then shows any drift."""

from tests.frozen import figures, moves, playthroughs

for kind in (playthroughs, moves, figures):
    kind.write()
