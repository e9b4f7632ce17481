"""The kinds of agent that the gate can drive."""
