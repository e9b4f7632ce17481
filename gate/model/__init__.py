"""The types that the rooms share. No I/O."""
