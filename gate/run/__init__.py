"""The one pipeline from a suite to a decision, and its scheduler."""
