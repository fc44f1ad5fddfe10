"""One row for each piece of work, and the Markdown table of them."""

from dataclasses import dataclass

from benchmarks.speed.measuring import Figure

_MOST_GROWTH = 11  # for ten times the rows
_HEADINGS = (
    "work",
    "autok",
    "peak MB",
    "beside",
    "its figure",
    "peak MB",
    "ratio",
    "target",
    "met",
    "checks",
)


@dataclass(frozen=True)
class Row:
    """With `at_least`, the ratio is how many times as fast autok is; else how many times as long it takes."""

    work: str
    ours: Figure
    peer: str
    theirs: Figure
    at_least: float | None = None
    at_most: float | None = None
    checks: str = ""
    checks_hold: bool = True

    def cells(self):
        cost = self.ours.value / self.theirs.value
        cost = 1 / cost if self.ours.unit == "/s" else cost
        if self.at_least:
            ratio, target, met = (
                f"{1 / cost:.2f}x as fast",
                f"at least {self.at_least:g}x",
                1 / cost >= self.at_least,
            )
        else:
            target = f"at most {self.at_most:g}x" if self.at_most else ""
            ratio, met = f"{cost:.2f}x as long", not self.at_most or cost <= self.at_most
        verdict = "NO" if not (met and self.checks_hold) else "yes" if target else ""
        return (
            self.work,
            *_shown(self.ours),
            self.peer,
            *_shown(self.theirs),
            ratio,
            target,
            verdict,
            self.checks,
        )


def growth_row(work, ours, tenth, rows):
    """Time and memory beside those for a `tenth` as many `rows`."""
    memory = ours.megabytes / tenth.megabytes
    return Row(
        work,
        ours,
        f"itself on {rows:,} rows",
        tenth,
        at_most=_MOST_GROWTH,
        checks=f"{memory:.1f}x the memory",
        checks_hold=memory <= _MOST_GROWTH,
    )


def markdown(rows):
    lines = [_HEADINGS, ["---"] * len(_HEADINGS), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _shown(figure):
    memory = "" if figure.megabytes is None else f"{figure.megabytes:,.0f}"
    if figure.unit == "/s":
        return f"{figure.value:,.0f}/s", memory
    unit, factor = ("s", 1) if figure.value >= 1 else ("ms", 1e3) if figure.value >= 1e-3 else ("µs", 1e6)
    return f"{figure.value * factor:.3g} {unit}", memory
