"""agent-eval-gate: decides whether a change to an LLM agent may merge."""

__version__ = "1.0.0"
