"""Keeps known secrets out of whatever is written or shown."""

from collections.abc import Iterable

from gate.model import wire
from gate.model.errors import Mistake

MASK = "***"


class Mask:
    def __init__(self, secrets: Iterable[str]) -> None:
        plain = set(secrets)
        # A secret inside JSON text, such as a tool's arguments, is escaped once more.
        spellings = plain | {wire.dump(secret)[1:-1].decode() for secret in plain}
        self._texts = sorted(spellings, key=len, reverse=True)
        self._in_json = [wire.dump(text)[1:-1] for text in self._texts]

    def text(self, text: str) -> str:
        for secret in self._texts:
            text = text.replace(secret, MASK)
        return text

    def mistake(self, mistake: Mistake) -> Mistake:
        """A mistake can quote what the user's code printed or raised."""
        problems = mistake.problems
        return Mistake(
            *(p._replace(cause=self.text(p.cause), fix=self.text(p.fix)) for p in problems)
        )

    def json(self, data: bytes) -> bytes:
        for secret in self._in_json:
            if secret in data:
                return wire.dump(self._value(wire.parse(data))) + data[len(data.rstrip()) :]
        return data

    def _value(self, value: object) -> object:
        """Masks inside the parsed value, because a secret can look like a piece of JSON."""
        if isinstance(value, dict):
            return {self.text(key): self._value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, int) and str(value) in self._texts:
            return MASK
        return self.text(value) if isinstance(value, str) else value
