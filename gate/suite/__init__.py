"""Reads the config and the cases."""
