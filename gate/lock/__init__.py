"""Hashes of the yardstick, and amendments to it."""
