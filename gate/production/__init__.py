"""The loop through production: monitor, triage, shadow and release."""
