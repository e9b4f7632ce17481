"""Checks the stand-in's traffic against GitHub's own OpenAPI description."""

import fcntl
import json
import subprocess
import tarfile

from openapi_schema_validator import OAS30Validator

_PACKAGE, _ARCHIVE = "@octokit/openapi@24.0.0", "octokit-openapi-24.0.0.tgz"


def _as_part(node):
    """A reply may leave fields out, as the gate cannot read those, but may invent none."""
    if isinstance(node, list):
        return [_as_part(each) for each in node]
    if not isinstance(node, dict):
        return node
    part = {
        "anyOf" if key in ("oneOf", "allOf") else key: _as_part(value)
        for key, value in node.items()
        if key != "discriminator" and not (key == "required" and isinstance(value, list))
    }
    return (
        part | {"additionalProperties": False} if "properties" in node and "type" in node else part
    )


class Description:
    def __init__(self, folder):
        with (folder / "description.lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            if not (folder / _ARCHIVE).exists():
                subprocess.run(["npm", "pack", "--silent", _PACKAGE], cwd=folder, check=True)
        with tarfile.open(folder / _ARCHIVE) as archive:
            self._spec = json.load(archive.extractfile("package/generated/api.github.com.json"))
        self._whole = {"components": self._spec["components"]}
        schemas = self._spec["components"]["schemas"]
        self._parts = {"components": {"schemas": _as_part(schemas)}}

    def _resolved(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self._spec["components"][kind][name]

    def check(self, exchange):
        operation = self._spec["paths"][exchange["path"]][exchange["method"].lower()]
        parameters = map(self._resolved, operation.get("parameters", ()))
        known = {each["name"]: each["schema"] for each in parameters if each["in"] == "query"}
        for name, text in exchange["query"].items():
            assert name in known, f"{exchange['path']} takes no {name}"
            value = int(text) if known[name].get("type") == "integer" else text
            OAS30Validator(known[name] | self._whole).validate(value)
        request = operation.get("requestBody", {})
        if request.get("required") or exchange["body"]:
            schema = request["content"]["application/json"]["schema"]
            OAS30Validator(schema | self._whole | {"additionalProperties": False}).validate(
                exchange["body"]
            )
        if exchange["scripted"]:
            return
        response = self._resolved(operation["responses"][str(exchange["status"])])
        if exchange["reply"] is not None:
            schema = response["content"]["application/json"]["schema"]
            OAS30Validator(_as_part(schema) | self._parts).validate(exchange["reply"])
