"""How well a judge or a guard agrees with people."""
