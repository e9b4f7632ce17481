"""BM25 over documents/, with SQLite's full-text index."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

DOCUMENTS = {
    file.stem: file.read_text(encoding="utf-8")
    for file in sorted((Path(__file__).parents[1] / "documents").glob("*.md"))
}
COMMON = (
    "a all an and are at can do does far for how i in into is long many may much my of on should "
    "the to what when which who you"
)


def keywords(text):
    return sorted(set(re.findall(r"\w+", text.lower())) - set(COMMON.split()))


def search(words, texts):
    """The keys of the texts that hold any of the words, best first."""
    if not words:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(body, tokenize=porter)")
        index.executemany("INSERT INTO texts(rowid, body) VALUES (?, ?)", enumerate(texts.values()))
        query = " OR ".join(f'"{word}"' for word in words)
        rows = index.execute("SELECT rowid FROM texts(?) ORDER BY rank", [query]).fetchall()
    keys = list(texts)
    return [keys[row] for (row,) in rows]


def retrieve(question, documents, limit=3):
    best = search(keywords(question), documents)[:limit]
    return [{"id": name, "text": documents[name]} for name in best]
