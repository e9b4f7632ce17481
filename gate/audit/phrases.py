"""Looks for many phrases at once in files of any size."""

import gzip
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from gate.suite.similarity import words_of

Phrase = tuple[str, ...]

CHUNK = 2**20
_ANCHOR = 3
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")


def phrase_of(text: str) -> Phrase:
    """The same words, whatever the letter case, the punctuation and the JSON escapes."""
    return tuple(words_of(_ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), text)))


def _runs(words: Phrase, length: int) -> Iterator[Phrase]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def _chunks(file: Path) -> Iterator[str]:
    """Cut at a space, so that no word or escape is torn."""
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as stream:
        rest = ""
        while text := stream.read(CHUNK):
            whole, _, torn = text.rpartition(" ")
            yield rest + (whole or text)
            rest = torn if whole else ""
        yield rest


class PhraseSearch:
    """Each phrase is filed under its rarest run of words, so few need a closer look."""

    def __init__(self, phrases: Collection[Phrase]) -> None:
        runs = {each: list(_runs(each, min(_ANCHOR, len(each)))) for each in phrases}
        counts = Counter(run for each in runs.values() for run in each)
        self._by_anchor: dict[Phrase, list[Phrase]] = {}
        for phrase, its in runs.items():
            self._by_anchor.setdefault(min(its, key=counts.__getitem__), []).append(phrase)
        self._lengths = set(map(len, self._by_anchor))
        self._longest = max(map(len, phrases), default=1)

    def found_in(self, file: Path) -> set[Phrase]:
        found: set[Phrase] = set()
        words: Phrase = ()
        for chunk in _chunks(file):
            words = words[-self._longest :] + phrase_of(chunk)
            text = f" {' '.join(words)} "
            for length in self._lengths:
                for anchor in self._by_anchor.keys() & _runs(words, length):
                    open_ones = (each for each in self._by_anchor[anchor] if each not in found)
                    found.update([each for each in open_ones if f" {' '.join(each)} " in text])
        return found
