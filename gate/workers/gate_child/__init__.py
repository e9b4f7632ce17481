"""Runs inside the user's interpreter, so it imports the standard library alone."""
