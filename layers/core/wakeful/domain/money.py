"""Money is kept in whole millionths of a dollar, so that sums are exact."""

from datetime import datetime

MICROS_PER_USD = 1_000_000


def micros(usd: float) -> int:
    return round(usd * MICROS_PER_USD)


def usd(amount: int) -> float:
    return amount / MICROS_PER_USD


def month_of(instant: datetime) -> str:
    return f"{instant:%Y-%m}"
