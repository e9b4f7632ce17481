"""What a suite is called on GitHub. `init` writes these names, and the Action looks for them."""

import re

from gate.model.digest import digest_of

_PLAIN = re.compile(r"((?:[a-z0-9]{1,20}/){0,3})evals/gate\.yaml")


def workflow_name(config: str, kind: str = "gate") -> str:
    """Differs for each suite in a repository. `config` is the path from the repository's root."""
    if plain := _PLAIN.fullmatch(config):
        words = plain[1].split("/")[:-1]
    else:
        readable = re.findall("[a-z0-9]+", config.removesuffix("evals/gate.yaml").lower())
        words = ["-".join(readable)[:60], digest_of(config)[:6]]
    return "-".join(["agent-eval", kind, *filter(None, words)])
