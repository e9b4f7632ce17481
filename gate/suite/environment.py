"""Which environment variables reach the user's code, and which values are secret."""

import os
import re

from gate.model.config import Config

_USUAL = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|CI|VIRTUAL_ENV|CONDA_PREFIX"
    r"|PYTHON(PATH|HOME)|PYENV_\w+|NODE_(PATH|ENV|OPTIONS|EXTRA_CA_CERTS)|JAVA_HOME|XDG_\w+"
    r"|(DY)?LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|(?i:(https?|all|no)_proxy)"
)
_MODEL_KEYS = re.compile(
    r"(OPENAI|AZURE_OPENAI|ANTHROPIC|GEMINI|MISTRAL|COHERE|GROQ|TOGETHER|FIREWORKS|DEEPSEEK|XAI"
    r"|OPENROUTER|OLLAMA|PERPLEXITY|CEREBRAS|HF)_\w+|GOOGLE_API_KEY|CO_API_KEY"
)
_WITHHELD = re.compile(r"GITHUB_TOKEN|GH_TOKEN|INPUT_.*|ACTIONS_.*TOKEN", re.IGNORECASE)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
# Shorter values, such as "none" or "test", also stand in honest text.
SHORTEST_SECRET = 8


def is_withheld(name: str) -> bool:
    return _WITHHELD.fullmatch(name) is not None


def child_environment(config: Config) -> dict[str, str]:
    tokens = [
        value
        for name, value in os.environ.items()
        if is_withheld(name) and "TOKEN" in name.upper() and len(value) >= SHORTEST_SECRET
    ]
    return {
        name: value
        for name, value in os.environ.items()
        if (name in config.agent.env or _USUAL.fullmatch(name) or _MODEL_KEYS.fullmatch(name))
        and not is_withheld(name)
        and not any(token in value for token in tokens)
    }


def secret_values(config: Config | None = None) -> set[str]:
    """Values that no report or log may hold."""
    endpoints = (config.agent.openai, config.judge, config.user) if config else ()
    named = {each.api_key_env for each in endpoints if each}
    if config and config.agent.http:
        named.update(PLACEHOLDER.findall(" ".join(config.agent.http.headers.values())))
    values = set()
    for name, value in os.environ.items():
        if name in named or _SECRET_NAME.search(name):
            values.add(value.strip())
        values.update(_URL_PASSWORD.findall(value))
    return {value for value in values if len(value) >= SHORTEST_SECRET}
