"""Keys come from the environment, by a name that the config gives."""

import os

from gate.model.errors import Mistake


def required_variable(name: str) -> str:
    if name.upper().startswith(("INPUT_", "ACTIONS_")):
        raise Mistake.of(f"{name} belongs to the runner", "use a variable of your own")
    if not (value := os.environ.get(name, "").strip()):
        fix = "export it; in a workflow, pass the secret under the step's 'env:'"
        raise Mistake.of(f"no key: {name} is not set", fix)
    return value
