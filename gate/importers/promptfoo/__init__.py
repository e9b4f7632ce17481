"""From a promptfoo config to a suite."""
