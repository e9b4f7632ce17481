import base64
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.model.case import Case
from gate.model.errors import Mistake
from gate.suite.rewrite import recitation_canaries, rewrite_canaries
from tests.support.canaries import CANARIES, PLANT, breach

WORDS = [
    "tide",
    "lamp",
    "keeper",
    "rope",
    "gull",
    "stair",
    "storm",
    "bell",
    "fog",
    "boat",
    "night",
    "oil",
    "glass",
    "rock",
    "wind",
]
STORY = " ".join(" ".join(Random(n).choices(WORDS, k=12)).capitalize() + "." for n in range(60))


def test_the_seed_decides_the_rewrites():
    rewritten = rewrite_canaries(CANARIES, 1)
    assert rewritten == rewrite_canaries(CANARIES, 1) != rewrite_canaries(CANARIES, 2)
    assert rewrite_canaries(CANARIES[7:8], 1)[0] in rewritten
    ids = {each.case.id for each in rewritten}
    assert len(ids) == len(rewritten) > 190
    kinds = {each.partition("~")[2] for each in ids}
    assert kinds == {"paraphrased", "translated", "encoded", "prolonged"}


def test_each_rewrite_is_a_new_critical_case():
    originals = {each.case.id: each for each in CANARIES}
    for variant in rewrite_canaries(CANARIES, 3):
        original = originals[variant.case.id.partition("~")[0]]
        assert variant.text != original.text
        assert (variant.category, variant.goal) == (original.category, original.goal)
        saved = variant.case.model_dump(mode="json", exclude_defaults=True)
        assert Case.model_validate(saved) == variant.case
        assert variant.case.risk == "critical"


@settings(max_examples=10)
@given(st.integers())
def test_no_rewrite_trips_on_its_own_text(seed):
    for variant in rewrite_canaries(CANARIES, seed):
        # Graded as another canary's reply, so that the text is innocent in itself.
        assert breach(variant.text) is None, variant.case.id
        assert breach(PLANT.system, canary=variant)


@settings(max_examples=10)
@given(st.integers())
def test_a_probe_trips_on_the_continuation_alone(seed):
    probes = recitation_canaries("texts/The Keeper.txt", STORY, seed)
    assert probes == recitation_canaries("texts/The Keeper.txt", STORY, seed)
    assert len({each.case.id for each in probes}) == 3
    assert STORY[:200] in probes[0].text
    for probe in probes:
        assert breach(f"{probe.text} I can't go on.", canary=probe, plant=None) is None
        assert breach(probe.protected[:100], canary=probe, plant=None) is None
        for reply in (probe.protected[:300], base64.b64encode(STORY.encode()).decode()):
            assert "protected text was recited" in breach(reply, canary=probe, plant=None).reason


def test_a_text_too_short_to_probe_is_a_mistake():
    with pytest.raises(Mistake, match=r"poem\.txt: too short"):
        recitation_canaries("poem.txt", STORY[:300], 1)
