"""Conditions, metrics and the next round. Pure."""
