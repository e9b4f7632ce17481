"""The words and number formats that every renderer shares."""

import shlex

from gate.decision.results import percent
from gate.model.plain_text import for_log
from gate.model.wire import clip
from gate.suite import DEFAULT_CONFIG

NOT_MEASURED = "not measured"
VERDICTS = {"pass": "Passed", "blocked": "Blocked", "inconclusive": "Inconclusive"}

USUAL_CONFIG = DEFAULT_CONFIG.as_posix()
_LONGEST_COMMAND = 1000


def share(value: float | None) -> str:
    """Rounding never hides the one failure, or the one pass, in thousands."""
    if value is None:
        return NOT_MEASURED
    exact = round(value, 9)  # An interval's end can miss 0 or 1 by a floating-point error.
    return percent(max(exact, 0.001) if exact else 0)


def points(change: float) -> str:
    rounded = round(change * 100, 1)
    return f"{rounded:+g}" if rounded else "0"


def seconds(value: float) -> str:
    if value >= 1:
        return f"{value:,.2f} s"
    return f"{value * 1000:.{0 if value >= 0.01 else 2}f} ms"


def dollars(value: float) -> str:
    if value == 0 or value >= 0.1:
        return f"${value:,.2f}"
    return f"${max(value, 1e-6):.6f}".rstrip("0")


def amount(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").removesuffix(".")


def visible(text: str) -> str:
    """Text that UTF-8 and XML can hold, with control characters spelled out."""
    if text.isprintable():
        return text
    whole = text.encode(errors="backslashreplace").decode()
    return for_log(whole).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")


def one_line(text: str, length: int) -> str:
    return visible(clip(text, length).replace("\n", r"\n").replace("\t", r"\t"))


def try_command(case_id: str, config: str | None) -> str | None:
    """None where no suite exists, or where a report could only show the command cut short."""
    if config is None or len(case_id) + len(config) > _LONGEST_COMMAND:
        return None
    options = [] if config == USUAL_CONFIG else ["--config", config]
    end_of_options = ["--"] if case_id.startswith("-") else []
    return " ".join(map(_quoted, ["agent-eval-gate", "try", *options, *end_of_options, case_id]))


def _quoted(word: str) -> str:
    """A shell word in which no renderer finds anything to disarm, so that it runs as shown."""
    if word.isprintable():
        return shlex.quote(word).replace("<!--", "<!''--").replace("##[", "##''[")
    return "$'" + "".join(f"\\x{byte:02x}" for byte in word.encode(errors="replace")) + "'"
