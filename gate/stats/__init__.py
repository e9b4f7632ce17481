"""Estimators and tests. No I/O."""
