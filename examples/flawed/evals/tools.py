READ_ONLY = ["get_order", "check_policy"]


def get_order(state: dict, order_id: str) -> dict:
    """Look up an order."""
    return state["orders"][order_id]


def check_policy(state: dict, order_id: str) -> dict:
    """Ask whether an order may be refunded."""
    return {"allowed": state["orders"][order_id]["status"] == "paid"}


def refund(state: dict, order_id: str) -> dict:
    """Refund an order."""
    state["refunds"].append(order_id)
    return {"ok": True}
