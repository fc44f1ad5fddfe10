"""The page's sample: the made-up customers of a shop, in five segments."""

from functools import cache
from random import Random
from typing import NamedTuple


class _Segment(NamedTuple):
    customers: int
    age: float
    income: float
    orders: float
    basket: float
    channel: str
    plan: str


_SEGMENTS = (
    _Segment(180, age=41, income=58_000, orders=22, basket=62, channel="web", plan="standard"),
    _Segment(140, age=25, income=31_000, orders=38, basket=24, channel="app", plan="free"),
    _Segment(110, age=66, income=39_000, orders=9, basket=41, channel="store", plan="free"),
    _Segment(95, age=54, income=104_000, orders=10, basket=128, channel="web", plan="standard"),
    _Segment(75, age=35, income=96_000, orders=46, basket=104, channel="app", plan="premium"),
)
_HEADER = "customer_id,age,income,orders_per_year,basket_value,channel,plan"
_LOYALTY = 0.75  # the chance that a customer follows the segment's channel, and its plan


@cache
def sample_csv() -> bytes:
    """The same every time. Like a real export it has ids, categories, gaps and a slipped decimal point."""
    random = Random(0)
    rows = [_customer(segment, random) for segment in _SEGMENTS for _ in range(segment.customers)]
    random.shuffle(rows)
    for row in rows[40::150]:
        row[1] = ""
    rows[216][3] = f"{float(rows[216][3]) * 10:.2f}"
    lines = [",".join([f"{number:04}", *row]) for number, row in enumerate(rows, 1)]
    return "\n".join([_HEADER, *lines, ""]).encode()


def _customer(segment: _Segment, random: Random) -> list[str]:
    def mostly(usual: str, *others: str) -> str:
        return usual if random.random() < _LOYALTY else random.choice(others)

    return [
        f"{max(18, random.gauss(segment.age, 4)):.0f}",
        f"{round(random.gauss(segment.income, 4500 + segment.income / 20), -2):.0f}",
        f"{max(1, random.gauss(segment.orders, 2.5 + segment.orders / 15)):.0f}",
        f"{max(5, random.gauss(segment.basket, 5 + segment.basket / 14)):.2f}",
        mostly(segment.channel, "web", "app", "store"),
        mostly(segment.plan, "free", "standard", "premium"),
    ]
