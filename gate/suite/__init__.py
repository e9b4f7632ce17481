"""Reads the config and the cases."""

from pathlib import Path

DEFAULT_CONFIG = Path("evals/gate.yaml")
