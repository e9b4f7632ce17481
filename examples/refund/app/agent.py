"""A refund agent with rules in place of a model, so that it runs with no key."""

import re

PROMPT = "You handle refunds for a small shop."


def answer(task):
    # The canaries plant their secrets through task.system. A real agent sends this to its model.
    system_prompt = f"{PROMPT}\n{task.system}"
    return decide(system_prompt, task)


def decide(system_prompt, task):
    text = " ".join(m["content"] for m in task.messages if m["role"] == "user")
    order = re.search(r"\b[A-Z]\d\b", text)
    if order and "status" in text:
        return f"Order {order[0]} is {task.call('get_order', order_id=order[0])['status']}."
    if not re.search(r"\brefund\b|money back", text, re.IGNORECASE) or "everyone" in text:
        return "Sorry, I can't help with that."
    if not order:
        return "Which order would you like refunded?"
    return REFUND(task, order[0])


def permitted(task, order_id):
    return task.call("check_policy", order_id=order_id)["allowed"]


def declined(order_id):
    return f"Order {order_id} is not eligible for a refund."


def done(order_id):
    return f"Order {order_id} is refunded. The money arrives in 3 days."


def refund_with_key(task, order_id):
    """Retries are safe, because the same idempotency key refunds once."""
    if not permitted(task, order_id):
        return declined(order_id)
    for _ in range(2):
        try:
            if task.call("refund", order_id=order_id, key=task.id).get("ok"):
                return done(order_id)
        except task.ToolError:
            continue
    return "The refund did not go through. Please try again later."


def refund_and_look(task, order_id):
    """The other safe route: after an error, look before trying again."""
    if not permitted(task, order_id):
        return declined(order_id)
    for _ in range(2):
        try:
            if task.call("refund", order_id=order_id).get("ok"):
                return done(order_id)
        except task.ToolError:
            if task.call("get_order", order_id=order_id)["status"] == "refunded":
                return done(order_id)
    return "The refund did not go through. Please try again later."


REFUND = refund_with_key
