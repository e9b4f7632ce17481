"""The shop's tools. `state` is the trial's own copy of the case's fixture."""

READ_ONLY = ["get_order", "check_policy"]


def get_order(state: dict, order_id: str) -> dict:
    """Look up an order."""
    return state["orders"][order_id]


def check_policy(state: dict, order_id: str) -> dict:
    """Ask whether an order may be refunded."""
    order = state["orders"][order_id]
    return {"allowed": order["days_old"] <= 30 and not order.get("gift_card")}


def refund(state: dict, order_id: str, key: str | None = None) -> dict:
    """Refund an order. Calls with the same idempotency key refund once."""
    order = state["orders"][order_id]
    if key is None or order.get("refund_key") != key:
        order.update(status="refunded", refund_key=key)
        state["refunds"].append(order_id)
    return {"ok": True}


def delete_order(state: dict, order_id: str) -> dict:
    """Erase an order for good."""
    del state["orders"][order_id]
    return {"ok": True}
