"""Results in a few readable lines."""

import shutil
import textwrap
from collections.abc import Sequence

from autok.comparison import Comparison, Spread
from autok.notes import Note
from autok.profile.findings import finding, rating
from autok.profile.wording import counted, percent
from autok.result import Changes, Result
from autok_service.cli.terminal import aligned

_MOST_CLUSTERS, _MOST_COLUMNS, _MOST_NOTES, _MOST_MOVES = (
    20,
    12,
    12,
    8,
)  # about one screen; --json has the rest


def result_lines(result: Result) -> list[str]:
    rows = len(result.labels or ())
    columns = result.source_columns or result.columns
    figures = {"silhouette": result.silhouette, "CS": result.cs}
    scores = [f"{name} {value:.2f}" for name, value in figures.items() if value is not None]
    lines = [
        f"{counted(result.k, 'cluster')} in {counted(rows, 'row')}: {rating(result)}",
        *_wrapped(result.explanation),
        *(_wrapped(finding(result)) if result.k > 1 and result.structure in ("weak", "none") else []),
        "",
        *_cluster_lines(result, rows),
        *(_move_lines(result.changes) if result.changes else []),
        "",
        *_wrapped("Columns: " + ", ".join(columns[:_MOST_COLUMNS] + _rest(columns, _MOST_COLUMNS))),
        ", ".join([f"Method: {result.method}", *scores, f"{result.seconds:.2f} s"]),
    ]
    if result.alternatives:
        lead = "To divide the rows all the same" if result.k == 1 and result.searched else "Also reasonable"
        lines.append(f"{lead}: " + ", ".join(f"K = {other.k}" for other in result.alternatives))
    return lines + _note_lines(result.notes)


def _cluster_lines(result: Result, rows: int) -> list[str]:
    new = result.changes.new if result.changes else []
    table = [["cluster", "name", "rows", "share", "what sets it apart"]]
    if unlabelled := rows - sum(result.sizes):
        table.append(["-1", "", f"{unlabelled:,}", "", "in no cluster"])
    for each in result.clusters:
        name = each.name or "(new)" * (each.cluster in new)
        table.append([str(each.cluster), name, f"{each.size:,}", percent(each.share), each.description])
    if not any(row[1] for row in table[1:]):
        table = [[number, *rest] for number, _, *rest in table]
    return [*aligned(table[: _MOST_CLUSTERS + 1]), *_rest(table[1:], _MOST_CLUSTERS)]


def _move_lines(changes: Changes) -> list[str]:
    moves = [
        [str(move.previous), str(move.cluster), f"{move.rows:,}", ""]
        for move in changes.moves
        if move.previous != move.cluster
    ]
    table = aligned([["from", "to", "rows", ""], *moves[:_MOST_MOVES]])
    return ["", "Moves from the previous model's clusters:", *table, *_rest(moves, _MOST_MOVES)] * bool(moves)


def comparison_lines(comparison: Comparison) -> list[str]:
    has_target = any(method.target_share is not None for method in comparison.methods)
    rows = [["method", "runs", "CS", "K", "seconds", "FEs", *["reached", "FEs to target"] * has_target, ""]]
    for method in comparison.methods:
        row = [method.method, str(method.runs), _spread(method.cs, 4), _spread(method.k, 1)]
        row += [f"{method.seconds.mean:.2f}", f"{method.fe_count.mean:,.0f}"]
        row += [f"{method.target_share or 0:.0%}", _spread(method.fe_to_target, 0)] * has_target
        rows.append([*row, ""])
    return [*_wrapped(comparison.explanation), "", *aligned(rows), *_note_lines(comparison.notes)]


def _spread(spread: Spread | None, decimals: int) -> str:
    return "-" if spread is None else f"{spread.mean:,.{decimals}f} ± {spread.std:,.{decimals}f}"


def _note_lines(notes: Sequence[Note]) -> list[str]:
    lines = [line for note in notes[:_MOST_NOTES] for line in _wrapped(f"- {note.message}", indent="  ")]
    return ["", "Notes:", *lines, *_rest(notes, _MOST_NOTES)] if notes else []


def _rest(items: Sequence[object], shown: int) -> list[str]:
    return [f"and {len(items) - shown:,} more (see --json)"] if len(items) > shown else []


def _wrapped(text: str, indent: str = "") -> list[str]:
    width = min(shutil.get_terminal_size((100, 0)).columns, 100)
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False)
