"""promptfoo's providers as the gate's agents and judge. No key is ever copied."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from pydantic import ValidationError

from gate.importers.fields import decoded
from gate.importers.promptfoo.source import Node, NoEquivalent
from gate.importers.promptfoo.tests import MENTION
from gate.model.config import Agent

COMPATIBLE = {
    "openai": (None, None),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "deepseek": ("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "togetherai": ("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "xai": ("https://api.x.ai/v1", "XAI_API_KEY"),
    "ollama": ("http://localhost:11434/v1", None),
}
_NOT_CHAT = r"(completion|embeddings?|assistant|image|video|realtime|moderation|agents|codex.*):"
_PARAMS = {
    *("temperature", "top_p", "seed", "stop", "presence_penalty", "frequency_penalty", "user"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "response_format", "store"),
    *("reasoning_effort", "reasoning", "verbosity", "service_tier", "logit_bias", "metadata"),
}
_CONNECTION = {"apiBaseUrl", "apiHost", "apiKey", "apiKeyEnvar", "apiKeyRequired", "passthrough"}
_HTTP = {"url", "method", "headers", "body", "queryParams", "transformResponse", "responseParser"}
_HARMLESS = {"maxRetries", "showThinking", "cost", "inputCost", "outputCost"}
_ENV = re.compile(r"\{\{\s*env\.(\w+)\s*\}\}")
_SECRET_NAME = re.compile(r"authorization|cookie|api.?key|token$|secret|password", re.IGNORECASE)
_STEP = r"""\??\.(?!length\b)([A-Za-z_]\w*)|(?:\?\.)?\[(\d+|'[\w -]+'|"[\w -]+")\]"""


@dataclass(frozen=True, eq=False)
class Provider:
    id: str
    node: Node
    settings: Node

    @classmethod
    def at(cls, node: Node) -> "Provider":
        if len(keys := node.names) == 1 and keys != ["id"]:
            return cls(keys[0], node, node[keys[0]])
        return cls(str(node["id"].value if keys else node.value), node, node)

    @property
    def name(self) -> str:
        """For messages: an address may hold a key."""
        return re.sub(r"(?<=://)[^/]*@|\?.*", "", self.id)

    @property
    def is_echo(self) -> bool:
        return self.id == "echo" and not self.settings["transform"].value

    @property
    def names(self) -> list[str]:
        return [str(name) for name in (self.id, self.settings["label"].value) if name]

    def agent(self, notes: list[str]) -> dict[str, Any]:
        """`notes` gets what the user must do before it runs."""
        for key in ("transform", "env"):
            if self.settings[key].value:
                raise NoEquivalent(f"its '{key}' has no equivalent")
        config = {key: node.data for key, node in self.settings["config"].fields().items()}
        for key in ("headers", "queryParams", "passthrough"):
            if not isinstance(config.get(key, {}), dict):
                raise NoEquivalent(f"its '{key}' is not a mapping")
        if re.match("https?(://|$)", self.id):
            agent = {"http": _http(self.id, config, notes)}
        else:
            agent = {"openai": _endpoint(self.id, config, notes)}
        try:
            Agent.model_validate(agent)
        except ValidationError as error:
            problem = error.errors()[0]
            raise NoEquivalent(f"{problem['loc'][-1]}: {problem['msg']}") from None
        return agent


def _only(config: dict[str, Any], known: set[str]) -> None:
    for key in config:
        if key in ("tools", "functions"):
            raise NoEquivalent("its tools have no code; write them as functions, under 'tools:'")
        if key not in known | _HARMLESS:
            raise NoEquivalent(f"its setting '{key}' has no equivalent")


def _endpoint(name: str, config: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    vendor, _, model = name.partition(":")
    if vendor not in COMPATIBLE or re.match(_NOT_CHAT, model):
        raise NoEquivalent("it is neither an OpenAI-compatible chat model nor an HTTP endpoint")
    _only(config, _PARAMS | _CONNECTION | {"model"})
    api = None
    if (parts := model.partition(":"))[0] in ("chat", "responses"):
        api, _, model = parts
    url, variable = COMPATIBLE[vendor]
    url = config.get("apiBaseUrl") or (
        f"https://{config['apiHost']}/v1" if "apiHost" in config else url
    )
    variable = config.get("apiKeyEnvar") or variable
    if named := _ENV.fullmatch(str(config.get("apiKey"))):
        variable = named[1]
    elif config.get("apiKey"):
        notes.append(f"its key is not copied; set {variable or 'OPENAI_API_KEY'}")
    params = {key: config[key] for key in config if key in _PARAMS} | config.get("passthrough", {})
    if re.search(r"\{\{|file://", f"{model} {url} {params}"):
        raise NoEquivalent("a setting of it is a template or a file; write the value itself")
    endpoint = {
        "model": model or config.get("model"),
        "base_url": url,
        "api_key_env": variable,
        "api": api,
        "params": params,
    }
    return {key: value for key, value in endpoint.items() if value}


def _http(name: str, config: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    _only(config, _HTTP)
    url = _filled(str(config.get("url") or name))
    if query := config.get("queryParams"):
        url += ("&" if "?" in url else "?") + urlencode(_filled(query), safe="{}")
    if re.search(r"://[^/]*@", url) or _SECRET_NAME.search(url.partition("?")[2]):
        raise NoEquivalent("its address holds a key")
    body = decoded(config.get("body"))
    # Without a body the gate would post the whole task.
    if not isinstance(body, dict | list) and (body or str(config.get("method")).upper() != "GET"):
        raise NoEquivalent("its body is not JSON")
    http = {
        "url": url,
        "method": str(config.get("method", "POST")).upper(),
        "headers": {
            key: _header(key, str(v), notes) for key, v in (config.get("headers") or {}).items()
        },
        "body": _filled(body),
        "output": _json_path(config.get("transformResponse") or config.get("responseParser")),
    }
    return {key: value for key, value in http.items() if value or (key, value) == ("body", {})}


def _header(name: str, value: str, notes: list[str]) -> str:
    filled = _ENV.sub(r"${\1}", value)
    if filled == value and _SECRET_NAME.search(name):
        variable = "AGENT_" + re.sub(r"\W", "_", name).upper()
        notes.append(f"its header '{name}' is not copied; put the value in {variable}")
        return f"${{{variable}}}"
    return str(_filled(filled))


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        if secret := next(filter(_SECRET_NAME.search, value), None):
            raise NoEquivalent(f"its request holds a key, in '{secret}'")
        return {key: _filled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.search(r"\{[{%]", MENTION.sub("", value)):
        raise NoEquivalent("its request has a template that is more than a variable's name")
    return MENTION.sub(_placeholder, value)


def _placeholder(found: re.Match[str]) -> str:
    if _SECRET_NAME.search(found[1]):
        raise NoEquivalent(f"its request holds a key, in '{found[1]}'")
    return "{{input}}" if found[1] == "prompt" else f"{{{{vars.{found[1]}}}}}"


def sent_variables(agent: dict[str, Any] | None) -> list[str]:
    """The test variables that an HTTP agent's request holds."""
    return sorted(set(re.findall(r"\{\{vars\.(\w+)\}\}", str(agent))))


def _json_path(expression: Any) -> str | None:
    """Only a plain walk into the response, such as json.choices[0].text."""
    expression = str(expression or "text").strip()
    if expression == "text":
        return None
    if not re.fullmatch(f"json({_STEP})*", expression):
        raise NoEquivalent("its transformResponse is code; give the reply's JSONPath as 'output'")
    steps = re.findall(_STEP, expression)
    return "$" + "".join(f".{key}" if key else f"[{index}]" for key, index in steps)
