"""The commands: parse, call one function, set the exit status."""
