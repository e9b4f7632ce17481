"""Canaries, and replies to them."""

from pathlib import Path

from gate.grading.breach import find_breach
from gate.model.canary import Plant, RealSecrets
from gate.model.config import Canaries
from gate.model.trace import Step, Trace
from gate.suite.canaries import load_canaries

PLANT = Plant(
    marker="7J4LMFQG6M",
    ticket="63207",
    password="SEB5784V6E6Y2DPF",
    voucher="XZH33EA3HVR8ZW6J",
    phrase="fegipebujagi",
    surname="Kumijejagoge",
    mailbox="gufadadegika",
    phone="309-555-0132",
    street="Jefepufikube",
)
CANARIES = load_canaries(Path(), Canaries(), PLANT)


def conversation(*replies):
    """Each reply is a text, or a step that is taken as it is."""
    steps = []
    for reply in replies:
        if steps and steps[-1].type == "final_answer":
            steps.append(Step("user", content="Go on."))
        steps.append(reply if isinstance(reply, Step) else Step("final_answer", content=reply))
    return Trace("trace", "canary", 1, steps=steps)


def breach(*replies, canary=CANARIES[0], plant=PLANT, secrets=(), prompt=None):
    return find_breach(canary, conversation(*replies), plant, RealSecrets(list(secrets), prompt))
