"""What disks and copies do to files, and ways to see that nothing else has changed."""

import random


def damaged(data, count, seed=0):
    """Copies of some bytes, in turn with a bit flipped, a run zeroed or set, and a part cut."""
    rng = random.Random(seed)
    for number in range(count):
        copy = bytearray(data)
        # Half fall near the start, where a format keeps its header.
        at = rng.randrange(len(data) if rng.random() < 0.5 else min(len(data), 2048))
        run = min(rng.choice([1, 16, 512]), len(data) - at)
        match number % 6:
            case 0 | 1 | 2:
                copy[at] ^= 1 << rng.randrange(8)
            case 3:
                copy[at : at + run] = rng.choice([b"\0", b"\xff"]) * run
            case 4:
                del copy[at:]
            case 5:
                del copy[at : at + run]
        if copy != data:
            yield bytes(copy)


def one_line(error):
    return "\n" not in str(error) and len(str(error)) < 500


def contents(folder):
    """Every file below a folder, but for locks."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.name.endswith("lock")}


def lay(folder, name, content="mine"):
    """Put a file of the user's own there."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(content)
    return folder / name
