"""Writes and reads results."""
