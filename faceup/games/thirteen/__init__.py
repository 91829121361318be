"""13: make sets that add to 13, alone or in turns against others."""
