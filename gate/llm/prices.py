"""What a call cost, in US dollars. An unknown price is None, never 0."""

from gate.model.config import Price

_unpriced: set[str] = set()


def cost_of(
    model: str, input_tokens: int, output_tokens: int, cached: int = 0, price: Price | None = None
) -> float | None:
    """`input_tokens` includes the cached ones."""
    if price:
        return (input_tokens * price.input + output_tokens * price.output) / 1e6
    if model in _unpriced:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=min(cached, input_tokens),
    )
    try:
        return float(calc_price(usage, model).total_price)
    except LookupError:
        _unpriced.add(model)
        return None
