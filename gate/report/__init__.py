"""Renderers: each is a function of a decision and the trials on disk."""
