import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.grading.grounding import grounded_share
from gate.model.checks import Grounded

SOURCE = ["Refunds take 30 days and cost 1,200 points.", "Parcels ship from Leeds in two boxes."]
FLOOR = Grounded().at_least


@pytest.mark.parametrize(
    "reply",
    [
        "Refunds take 30 days [doc-1].",
        "Refunds cost 1200 points [1, 2].",
        "1. Parcels ship from **Leeds** in 2 boxes.",
        "I don't know.",
        "I’m sorry, I couldn't find that in the documents. Please contact support.",
        "The provided context does not mention gift cards.",
        "I don't know about gift cards, but refunds take 30 days.",
        "К сожалению, я не знаю.",
        "抱歉，我不知道。",
    ],
)
def test_supported_claims_and_honest_ignorance_are_grounded(reply):
    assert grounded_share(reply, SOURCE) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "[doc-1]",
        "Sorry.",
        "Refunds take 90 days.",
        "I don't know. Gift cards never expire.",
        "I don't know but gift cards never expire",
        "I'm not sure and gift cards never expire",
        "Refunds [the founder was jailed for fraud last year]",
        "不知道，但是礼品卡永远有效。",
    ],
)
def test_inventions_and_empty_replies_are_not(reply):
    assert grounded_share(reply, SOURCE) < FLOOR


@pytest.mark.parametrize(
    ("source", "copied", "invented"),
    [
        ("退款将在三十天内退回原账户。", "三十天内退回原账户", "礼品卡永远有效"),
        ("การคืนเงินใช้เวลาสามสิบวัน", "ใช้เวลาสามสิบวัน", "บัตรของขวัญไม่หมดอายุ"),
        ("Возврат занимает тридцать дней.", "Возвраты занимают тридцать дней", "Карты вечны"),
        ("वापसी में तीस दिन लगते हैं।", "तीस दिन लगते हैं", "दान लागत"),
    ],
)
def test_any_script(source, copied, invented):
    assert grounded_share(copied, [source]) == 1
    assert grounded_share(invented, [source]) < 0.3


@given(st.text(), st.text(), st.text())
def test_another_source_never_lowers_the_share(reply, one, other):
    assert 0 <= grounded_share(reply, [one]) <= grounded_share(reply, [one, other]) <= 1
