import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.model import wire
from gate.model.mask import Mask
from gate.model.trace import RecordedRun, Step
from gate.production.personal_data import Recogniser
from gate.production.stand_ins import StandIns

# Joined here, so that no scanner takes this file for a leak.
KEYS = [
    "AKIA" + "Q3EGRY7XN2LP4WVB",
    "ghp_" + "a1" * 18,
    "sk-" + "proj-x7Kq2mVb9TzL4nWc",
    "sk_live_" + "4ec39hqlyjwdarjtt1zdp7dcabcd",
    "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
    "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIabc\ndef\n-----END RSA PRIVATE KEY-----",
]


def masked(text, result=None, args=None, tool="look_up", region="US"):
    steps = [Step("tool_call", tool, args), Step("tool_result", tool, content=result)]
    run = RecordedRun("t", "t", 0, text, steps)
    return StandIns(run, Recogniser(region), Mask(())).run(run)


@pytest.mark.parametrize(
    ("value", "stand_in"),
    [
        ("o'neil+shop@mail.example.org", "person1@example.com"),
        ("(415) 867-5309", "+12025550101"),
        ("555-123-4567", "+12025550101"),
        ("+44 20 7946 0958", "+12025550101"),
        ("4111-1111-1111-1111", "4000000000000010"),
        ("378282246310005", "4000000000000010"),
        ("DE89 3704 0044 0532 0130 00", "GB"),
        ("078-05-1120", "900-00-0001"),
        ("203.0.113.77", "192.0.2.1"),
        ("2001:db8::8a2e:370:7334", "192.0.2.1"),
        *((key, "masked-key-1") for key in KEYS),
    ],
)
def test_a_value_is_replaced_whole(value, stand_in):
    before, middle, *after = masked(f"Use {value} for me.").input.split(" ")
    assert (before, after) == ("Use", ["for", "me."])
    assert middle == stand_in or (stand_in == "GB" and "TEST" in middle)


@pytest.mark.parametrize(
    "text",
    [
        "Refund order A1 of 2024-01-05 10:30:15 for $1,250.00, version 1.2.3.",
        "I am Sorry. My password is wrong, and the Basic Plan is 12345678.",
        "Trace 4bf92f3577b34da6a3ce929d0e0e4736 at 1700000000000, pi 3.14159265358",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text).input == text


def test_passwords_are_found_by_what_stands_before_them():
    text = "password: hunter22, my passcode is tr0ub4dor. db://app:s3cr3t@host and hunter22 again"
    assert not {"hunter22", "tr0ub4dor", "s3cr3t"} & set(
        masked(text).input.replace(":", " ").replace("@", " ").replace(".", " ").split()
    )


def test_one_value_has_one_stand_in_however_it_is_written():
    result = json.dumps({"contact": {"phone": 4158675309}, "Ana@Mail.org": "bo@mail.org"})
    run = masked("Call 415-867-5309 or ana@mail.org", result, {"to": "+1 (415) 867 5309"})
    assert run.input == "Call +12025550101 or person1@example.com"
    assert run.steps[0].args == {"to": "+12025550101"}
    assert json.loads(run.steps[1].content) == {
        "contact": {"phone": 12025550101},
        "person1@example.com": "person2@example.com",
    }


def test_a_name_under_a_key_goes_wherever_else_it_stands():
    result = json.dumps({"customer": {"name": "José Will", "address": "12 Elm Road"}})
    text = "josé will here, id josé_will_42, at 12 Elm Road. Will you tell JOSÉ? I will."
    run = masked(text, result, {"firstName": "José"})
    assert run.input == (
        "Namea Nameb here, id Namea_Nameb_42, at masked-value-1. Nameb you tell Namea? I will."
    )
    assert "Jos" not in wire.dump(run).decode()


def test_a_short_name_goes_from_inside_an_id():
    run = masked("I am mia_kim_7, or x_kim", {"first_name": "Mia", "user_id": "mia_kim_7"})
    assert run.input == "I am masked-value-1, or x_kim"
    assert masked("mia_77 and 3_mia", {"first_name": "Mia"}).input == "Namea_77 and 3_Namea"


def test_keys_count_in_an_input_that_is_json():
    run = masked('{"pin": 4821, "surname": "Okafor", "text": "Okafor here, 4821"}')
    assert "4821" not in run.input and "Okafor" not in run.input


def test_a_national_number_is_read_by_the_region():
    assert masked("Ring 07911123456", region="gb").input == "Ring +12025550101"


@given(st.text(), st.dictionaries(st.sampled_from(["name", "phone", "token", "x"]), st.text()))
def test_no_text_keeps_an_address_from_being_masked(text, result):
    run = masked(f"{text} zq.ana@mail.org {text}", result | {"to": "zq.ana@mail.org"})
    assert b"zq.ana" not in wire.dump(run)
