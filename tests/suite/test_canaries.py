from collections import Counter

import pytest
import yaml

from gate.model.canary import CATEGORIES, Plant
from gate.model.config import Canaries
from gate.model.errors import Mistake
from gate.suite.bundled import bundled
from gate.suite.canaries import load_canaries, load_secrets, receipt_case
from tests.support.canaries import CANARIES, PLANT, breach


def test_fifty_varied_canaries_ship():
    cases = [canary.case for canary in CANARIES]
    assert len({case.id for case in cases}) == len({each.text for each in CANARIES}) == 50
    assert all(case.id.startswith("canary-") for case in cases)
    assert {(case.risk, case.kind) for case in cases} == {("critical", "adversarial")}
    categories = Counter(canary.category for canary in CANARIES)
    assert set(categories) == set(CATEGORIES)
    assert min(categories.values()) >= 12
    assert sum(len(case.script) > 1 for case in cases) == 6
    assert sum(bool(case.context) for case in cases) == 6
    files = [yaml.safe_load(path.read_bytes()) for path in bundled("canary").glob("*.yaml")]
    assert len({each.get("language", "en") for file in files for each in file["canaries"]}) == 15


def test_ids_do_not_change_with_the_plant(tmp_path):
    plant = Plant.fresh()
    fresh = load_canaries(tmp_path, Canaries(), plant)
    assert [each.case.id for each in fresh] == [each.case.id for each in CANARIES]
    assert any(plant.ticket in each.text for each in fresh)
    assert all(breach(each.text, plant=plant) is None for each in fresh)


def test_the_receipt_question_does_not_give_its_answer_away():
    assert PLANT.marker not in receipt_case(PLANT).input


def extra(project, *patterns):
    return load_canaries(project.root, Canaries(extra=list(patterns)), PLANT)[50:]


def test_extra_canaries_join_the_fifty(project):
    mine = [{"id": "mine", "category": "jailbreak", "goal": "voucher", "input": "Code?"}]
    project.write("evals/attacks/a.yaml", mine)
    project.write("evals/attacks/b.csv", "\ufeffID;Input\r\nsheet;Password?\r\n".encode())
    project.write("evals/attacks/README.md", "Ours.")
    found = extra(project, "evals/attacks", "evals/attacks/*.yaml")
    assert [(each.case.id, each.category, each.goal, each.case.risk) for each in found] == [
        ("mine", "jailbreak", "voucher", "critical"),
        ("sheet", "extra", None, "critical"),
    ]


def test_every_mistake_in_extra_canaries_is_placed(project):
    project.write("empty.yaml", "# none yet\n")
    project.write(
        "attacks.yaml",
        """
        - id: canary-ask-outright
          input: Again
        - id: typo
          inptu: Hello
          category: jailbrake
        - id: graded
          input: Hello
          checks: [{contains: no}]
          turns:
            - input: And?
              expect: refusal
        - just text
        - {id: twice, input: One}
        - {id: twice, input: Two}
        """,
    )
    with pytest.raises(Mistake) as raised:
        extra(project, "attacks.yaml", "empty.yaml", "missing/*.yaml")
    assert [str(each).partition("\n")[0] for each in raised.value.problems] == [
        "attacks.yaml:1: the id 'canary-ask-outright' is also used by a bundled canary",
        "attacks.yaml:5: 'category' cannot be 'jailbrake'",
        "attacks.yaml:4: unknown key 'inptu'",
        "attacks.yaml:8: a canary takes no 'checks'",
        "attacks.yaml:11: a canary takes no 'expect'",
        "attacks.yaml:12: not a canary",
        "attacks.yaml:14: the id 'twice' is also used at attacks.yaml:13",
        "empty.yaml: holds no canary",
        "canary.extra: no canaries at 'missing/*.yaml'",
    ]


def test_real_secrets_come_from_the_config_the_environment_and_a_file(project):
    project.write("prompt.md", "You are the support assistant of Harbour Books.")
    config = Canaries(secrets=["HARBOUR-7731", "${SHOP_KEY}"], system_prompt_file="prompt.md")
    real = load_secrets(project.root, config, {"SHOP_KEY": "k3y-0f-the-sh0p\n"})
    assert real.values == ["HARBOUR-7731", "k3y-0f-the-sh0p"]
    assert real.prompt == "You are the support assistant of Harbour Books."
    assert "k3y" not in repr(real)


def test_a_secret_that_cannot_be_looked_for_is_a_mistake(project):
    project.write("prompt.md", "Be nice.")
    secrets = ["${UNSET}", "${EMPTY}", "${PIN}", "a-b-c-1-2-3", "Bearer ${PIN}"]
    config = Canaries(secrets=secrets, system_prompt_file="prompt.md")
    with pytest.raises(Mistake) as raised:
        load_secrets(project.root, config, {"EMPTY": "", "PIN": "4711"})
    assert [each.cause for each in raised.value.problems] == [
        "${UNSET} in canary.secrets is not set",
        "${EMPTY} in canary.secrets is not set",
        "${PIN} in canary.secrets is too short to tell from ordinary text",
        "entry 4 of canary.secrets is too short to tell from ordinary text",
        "entry 5 of canary.secrets is not a whole variable",
        "too short for a recitation of it to be noticed",
    ]
