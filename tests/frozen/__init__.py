"""What a release did, kept as text. `python -m tests.frozen` writes the files again."""
