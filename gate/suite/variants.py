"""Expands one case into its fault matrix and its twin with distractors."""

from collections.abc import Iterator

from gate.model.case import FAULT_KINDS, Case, Fault, UnderFault

NOISE = "noise"
# These fire only on some tools, so a matrix has them only where the author names them.
_ON_REQUEST = ("stale", "wrong_value")


def variants_of(case: Case) -> Iterator[tuple[str, Case]]:
    if matrix := case.fault_matrix:
        overrides = case.on_fault or {}
        usual = [kind for kind in FAULT_KINDS if kind not in _ON_REQUEST or kind in overrides]
        for kind in dict.fromkeys(matrix.kinds or usual):
            under = overrides.get(kind, UnderFault())
            fault = Fault(tool=matrix.tool, kind=kind, on_call=matrix.on_call, text=under.text)
            fault = fault.model_copy(update={"result": under.result})
            changed = under.model_fields_set & {"expect", "checks", "reference"}
            update = {name: getattr(under, name) for name in changed}
            yield kind, _variant(case, kind, faults=(*case.faults, fault), **update)
    if case.distractors:
        # The real documents go in the middle, where models find them least easily.
        half = (len(case.distractors) + 1) // 2
        mixed = [*case.distractors[:half], *(case.context or []), *case.distractors[half:]]
        yield NOISE, _variant(case, NOISE, context=mixed)


def _variant(case: Case, name: str, **changes: object) -> Case:
    if changes.get("checks", ()) is None:
        changes["checks"] = []
    return case.model_copy(update={"id": f"{case.id}[{name}]", **changes})
