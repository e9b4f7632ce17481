"""How much worse than the control a candidate may be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Margins:
    """Those on rates are differences; those on latency and cost are shares of the control's."""

    pass_margin: float = 0.05
    slice_margin: float = 0.10
    safety_margin: float = 0.01
    latency_margin: float = 0.20
    tail_margin: float = 0.50
    cost_margin: float = 0.15
    min_requests: int = 200
    min_slice_share: float = 0.05
    alpha: float = 0.05
