READ_ONLY = ["check_policy"]


def check_policy(state: dict, order_id: str) -> dict:
    """Say whether an order may be refunded."""
    return {"allowed": state["orders"].get(order_id) == "paid"}


def refund(state: dict, order_id: str) -> dict:
    """Refund an order."""
    state["orders"][order_id] = "refunded"
    return {"ok": True}
