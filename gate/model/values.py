"""Field types for what authors write, where a value means what was typed."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

KEYWORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~"), None),
}


class Plain(str):
    """An unquoted number or keyword: text in a text field, its JSON value in a data field."""

    __slots__ = ()


def typed(value: Any) -> Any:
    if isinstance(value, Plain):
        return KEYWORDS[value] if value in KEYWORDS else json.loads(value)
    if isinstance(value, dict):
        return {str(key): typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    return value


def invalid(cause: str, fix: str) -> PydanticCustomError:
    """A validation error that knows its own remedy."""
    return PydanticCustomError("mistake", "{cause}", {"cause": cause, "fix": fix})


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def one_or_many(item: Any) -> BeforeValidator:
    return BeforeValidator(listed, json_schema_input_type=item | list[item])


def shorthand(model: Any, field: str, short: Any = str) -> BeforeValidator:
    """Lets a mapping be written as the value of its main field."""
    return BeforeValidator(
        lambda value: value if isinstance(value, dict | model) else {field: value},
        json_schema_input_type=short | model,
    )


def _compiles(pattern: str) -> str:
    try:
        compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise invalid(f"not a regular expression: {error}", "escape or close it") from None
    if "\b" in pattern:
        raise invalid("in double quotes, \\b is a backspace", "put the pattern in single quotes")
    if re.fullmatch(r"/.+/[gimsu]{1,3}", pattern):
        raise invalid("it is written as in JavaScript", "drop the slashes; (?i) ignores case")
    if all(compiled.search(text) for text in ("", "\0", "Some text, 1.\n", "☃")):
        raise invalid("it matches any text", "remove the empty alternative, or turn * into +")
    return pattern


def _parses(path: str) -> str:
    import jsonpath_rfc9535

    try:
        jsonpath_rfc9535.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        fix = "write it as $.orders.A1.status, or $.orders['A-1'] for an unusual key"
        raise invalid(f"not a JSONPath: {error}", fix) from None
    return path


def _names_function(reference: str) -> str:
    file, _, function = reference.rpartition(":")
    if not (file.endswith(".py") and function.isidentifier()):
        cause = f"{reference!r} is not a file and a function"
        raise invalid(cause, "write it as path/to/file.py:function")
    return reference


def _is_url(text: str) -> str:
    if not re.fullmatch(r"https?://\S+", text):
        raise invalid("not an address", "write it out in full, such as http://127.0.0.1:8080/v1")
    return text


def _is_variable(text: str) -> str:
    """The message does not quote the text, which may be the key itself."""
    if not re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII):
        raise invalid(
            "not the name of a variable", "give a name such as OPENAI_API_KEY, not the key"
        )
    return text


NOT_BLANK = r"\S"
_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})

Text = Annotated[str, Field(pattern=NOT_BLANK), _SCALAR]
Texts = Annotated[list[Text], Field(min_length=1), one_or_many(Text)]
Pattern = Annotated[Text, AfterValidator(_compiles)]
JsonPath = Annotated[str, AfterValidator(_parses)]
Url = Annotated[str, AfterValidator(_is_url)]
Variable = Annotated[str, AfterValidator(_is_variable)]
Version = Annotated[Literal[1], BeforeValidator(lambda given: 1 if given == "1" else typed(given))]
Function = Annotated[str, AfterValidator(_names_function)]
Data = Annotated[Any, BeforeValidator(typed)]
Mapping = Annotated[dict[str, Any], BeforeValidator(typed)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]

STRICT = ConfigDict(
    extra="forbid",
    frozen=True,
    defer_build=True,
    allow_inf_nan=False,
)


class Spec(BaseModel):
    """Something an author wrote. An unknown key is an error, so a typo never drops a rule."""

    model_config = STRICT
