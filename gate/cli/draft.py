from pathlib import Path

import click

from gate.cli.common import EXISTING, PATH, complain, config_option, say
from gate.model.errors import Exit, Mistake
from gate.model.plain_text import counted

FILE = "drafted.yaml"


@click.command("draft")
@click.argument("documents", nargs=-1, required=True, type=EXISTING)
@click.option("--out", type=PATH, required=True, help="Folder for the drafts, outside evals/.")
@click.option("--size", type=click.IntRange(1), default=50, show_default=True, help="Most cases.")
@click.option(
    "--ids",
    type=click.Choice(["stem", "name", "path"]),
    default="stem",
    show_default=True,
    help="What your retriever calls docs/a.md: a, a.md or docs/a.md.",
)
@config_option
def command(documents: tuple[Path, ...], out: Path, size: int, ids: str, config: Path) -> Exit:
    """Draft RAG cases from your documents, with a model, for you to review."""
    import asyncio

    from gate.importers.documents import choose_passages, draft_cases
    from gate.store.case_files import write_cases
    from gate.suite.config import ConfigFile, require_outside_suite

    source = ConfigFile.read(config)
    settings, file = source.validated(), out / FILE
    require_outside_suite(out, source.layout, settings)
    if file.exists() or out.is_file():
        raise Mistake.of("exists", "give another --out", out if out.is_file() else file)
    if not (endpoint := settings.user or settings.judge):
        raise Mistake.of("no model to draft with", "add 'user:' or 'judge:' with a model", config)
    drafts = asyncio.run(draft_cases(choose_passages(list(documents), size), endpoint, ids))
    if drafts.cases:
        write_cases(file, drafts.cases)
        say(f"Wrote {counted(len(drafts.cases), 'model-labelled case')} to {file}.")
        say("Check each against its document before you move it into the suite.")
    if drafts.dropped:
        why = "unreadable, repeated, or with an answer that cannot be checked in the passage"
        complain(f"Dropped {counted(drafts.dropped, 'draft')}: {why}.")
    if drafts.outage:
        complain(f"Some passages got no draft: {drafts.outage}")
    return Exit.PASS if drafts.cases and not drafts.outage else Exit.INCONCLUSIVE
