"""What an agent acts on: state, tools and faults."""
