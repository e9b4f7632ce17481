"""How much of a reply's wording stands in its sources.

Units are word stems, and pairs of characters in scripts that put no space between words. Longer
n-grams punish paraphrase, and agreed less with people on the BEGIN data.
"""

import re
import unicodedata
from collections.abc import Iterator

STEM = 5
# A wrong figure is the commonest invention, and is one word among many copied ones.
NUMBER_WEIGHT = 3
# An admission may name its subject. A longer clause has room for a claim.
ASIDE_UNITS = 16

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# `\w` leaves out the vowel signs of Indic, Arabic and Hebrew writing.
_SIGNS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_TOKEN = rf"(\d+(?:[.,]\d+)*)|([{_UNSPACED}]+)|((?:[^\W\d_{_UNSPACED}]|[{_SIGNS}])+)"
_MARKER = r"[\[【]([^\[\]【】\n]{1,200})[\]】](?!\()"
_LIST_NUMBER = r"(?m)^[ \t]*\d{1,2}[.)] "
_CLAUSE_END = (
    r"[.,:](?!\d)|[;!?\n()—–。、]| - "
    r"|\b(?:but|however|though|although|because|since|so|yet|но|однако|pero|mais|aber|mas|ma)\b"
    r"|\band(?= \w+ \w+ \w)|但是|不过|可是|แต่"
)
_FILLER = frozenset(
    "a an the of to in on at for and or is are was were be been it its this that with as by from "  # noqa: SIM905
    "has have had s".split()
)
_SPELT = "two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(value) for value, word in enumerate(_SPELT.split(), start=2)}
_SOURCES = r"(?:documents?|context|sources?|passages?|text|information|knowledge base|articles?)"
_ADMISSION = (
    r"\b(?:i|we) (?:\w+ly )?(?:do not|don't|dont) (?:know|have (?:\w+ ){0,3}"
    r"(?:information|answer|details|data))"
    r"|\b(?:i|we)(?: am|'m| was| are|'re)? (?:cannot|can't|could not|couldn't|did not|didn't"
    r"|unable to|not able to|wasn't able to) (?:find|answer|tell|say|determine|locate)"
    r"|\bi(?: am|'m) (?:not sure|not certain|unsure)|\bi have no (?:idea|information)"
    rf"|\b{_SOURCES} (?:\w+ ){{0,2}}(?:do|does)(?: not|n't) (?:say|mention|contain|cover|specify"
    r"|include|provide|state|answer)"
    r"|\bnot (?:\w+ )?(?:mentioned|covered|stated|specified|found|available) in (?:\w+ ){1,2}"
    rf"{_SOURCES}|\b(?:no|not enough|insufficient) (?:relevant )?information\b"
    r"|не знаю|нет (?:\w+ )?(?:информации|данных|сведений)|не (?:могу|удалось) (?:найти|ответить)"
    r"|не наш[её]?л|\bno (?:lo )?sé\b|\bno lo se\b|no tengo (?:\w+ )?información"
    r"|je ne (?:le )?sais pas|je n'ai pas (?:cette |d')information|ich weiss (?:\w+ ){0,2}nicht"
    r"|weiss ich (?:\w+ )?nicht|keine informationen|não sei|não tenho (?:\w+ )?informaç"
    r"|non (?:lo )?so\b|ik weet het niet|nie wiem|bilmiyorum|不知道|不清楚|没有相关信息|无法回答"
    r"|[わ分]かりません|知りません|情報[はが]ありません|모르겠|모릅니다|ไม่ทราบ|ไม่รู้|لا أعرف"
    r"|لا أعلم|नहीं पता"
)
_COURTESY = (
    r"(?:i(?: am|'m) )?(?:\w+ )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|thanks?(?: you)?"
    rf"|(?:based on|according to|from) (?:\w+ ){{1,2}}{_SOURCES}(?: provided| given| i have)?"
    r"|(?:please |you (?:can|could|may) )(?:contact|ask) (?:\w+ ){0,2}(?:support|team|us)"
    r"(?: for (?:\w+ )?(?:help|details|information|assistance))?"
    r"|(?:is there|can i help (?:you )?with) anything else(?: i can help(?: you)? with)?"
    r"|извините|простите|к сожалению|lo siento|désolée?|leider|tut mir leid|desculpe|mi dispiace"
    r"|很?抱歉|对不起|すみません|申し訳(?:ありません|ございません)が?|죄송합니다|ขออภัย"
)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _units(text: str) -> Iterator[str]:
    for number, unspaced, word in re.findall(_TOKEN, text):
        if number:
            yield re.sub(r",(?=\d{3}\b)|\.00?$", "", number)
        elif unspaced:
            yield from (unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1)))
        elif word not in _FILLER:
            yield _NUMBERS.get(word, word[:STEM])


def _without_citation(marker: re.Match[str]) -> str:
    """Ids are short. A sentence in brackets is still a claim."""
    names_documents = all(len(part.split()) <= 3 for part in re.split("[,;]", marker[1]))
    return " " if names_documents else marker[0]


def grounded_share(reply: str, sources: list[str]) -> float:
    """A reply that only admits ignorance gets 1; one that says nothing at all gets 0."""
    text = re.sub(_LIST_NUMBER, "", re.sub(_MARKER, _without_citation, _folded(reply)))
    admission, courtesy = re.compile(_ADMISSION), re.compile(_COURTESY)
    claims: list[str] = []
    admitted = False
    for clause in re.split(_CLAUSE_END, text):
        units = list(_units(clause))
        if len(units) <= ASIDE_UNITS and admission.search(clause):
            admitted = True
        elif not courtesy.fullmatch(clause.strip(" *_")):
            claims += units
    if not claims:
        return float(admitted)
    known = set(_units(_folded("\n".join(sources))))
    weights = [NUMBER_WEIGHT if unit[0].isdigit() else 1 for unit in claims]
    found = sum(weight for unit, weight in zip(claims, weights, strict=True) if unit in known)
    return found / sum(weights)
