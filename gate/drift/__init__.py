"""Nightly comparison of a model with a pinned reference."""
