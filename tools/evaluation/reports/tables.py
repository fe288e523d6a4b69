"""Result rows as tables, which the terminal, the page and the manual each render."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tabulate import tabulate

from edge.text import printable
from tools.evaluation.data.codes import kind_of
from tools.evaluation.generated.envelope import SWEEPS
from tools.evaluation.matching import precision_recall_f1
from tools.evaluation.readers import QR_ONLY_PEERS
from tools.evaluation.reading import MODULE_RANGES

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    text_columns: int = 1
    """The first ones, which are aligned left."""

    def render(self, style: str = "simple") -> str:
        """Names come from users' label files, so control characters are kept from the terminal."""
        rows = [[printable(str(cell)) for cell in row] for row in self.rows]
        align = ["left" if index < self.text_columns else "right" for index in range(len(self.header))]
        header = [printable(cell) for cell in self.header]
        return tabulate(rows, header, style, disable_numparse=True, colalign=align if rows else None)


def number(value: float | None, spelling: str = ".3f") -> str:
    return "–" if value is None else format(value, spelling)


def distinct(rows: Iterable[Row], key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows))


def summed(rows: Iterable[Row], keys: Sequence[str] = ("codes", "right", "wrong")) -> Row:
    rows = list(rows)
    return {key: sum(row[key] for row in rows) for key in keys}


def mean_cpu_ms(rows: Sequence[Row]) -> float:
    return sum(row["cpu_ms"] * row["pictures"] for row in rows) / (sum(row["pictures"] for row in rows) or 1)


def groups(rows: Sequence[Row], breakdown: str) -> dict[str, dict[str, list[Row]]]:
    """A breakdown's entries in all sets, by group and then by reader."""
    found: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for name, entry in row[breakdown].items():
            found[name][row["reader"]].append(entry)
    order = MODULE_RANGES if breakdown == "by_pixels_per_module" else sorted(found)
    return {name: found[name] for name in order if name in found}


def right_and_wrong(row: Row) -> str:
    return f"{row['right']:,}" + (f" ({row['wrong']:,})" if row["wrong"] else "")


def _by_reader(
    title: str,
    first: str,
    grouped: dict[str, dict[str, list[Row]]],
    readers: list[str],
    cell: Callable[[list[Row]], str],
) -> Table:
    lines = [
        [
            name,
            f"{summed(each[readers[0]], ['codes'])['codes']:,}",
            *(cell(each[reader]) for reader in readers),
        ]
        for name, each in grouped.items()
    ]
    return Table(title, [first, "Codes", *readers], lines)


def _by_set(rows: Sequence[Row]) -> dict[str, dict[str, list[Row]]]:
    sets, readers = distinct(rows, "set"), distinct(rows, "reader")
    # A shrunk copy of a set would count its codes twice.
    once = [name for name in sets if "@" not in name or name.rpartition("@")[0] not in sets]
    total = "all" if once == sets else "all, without copies"
    members = {name: [name] for name in sets} | ({total: once} if len(sets) > 1 else {})
    return {
        name: {reader: [r for r in rows if r["set"] in among and r["reader"] == reader] for reader in readers}
        for name, among in members.items()
    }


def read_tables(rows: Sequence[Row]) -> dict[str, Table]:
    readers, by_set = distinct(rows, "reader"), _by_set(rows)

    def reads(entries: list[Row]) -> str:
        return right_and_wrong(summed(entries))

    def lost(entries: list[Row]) -> str:
        return "{not_located} / {not_decoded}".format(**summed(entries, ("not_located", "not_decoded")))

    tables = {
        "sets": _by_reader("Right reads (wrong ones in brackets)", "Set", by_set, readers, reads),
        "time": _by_reader(
            "CPU milliseconds a picture", "Set", by_set, readers, lambda r: f"{mean_cpu_ms(r):.1f}"
        ),
        "symbologies": _by_reader(
            "Right reads by symbology", "Type", groups(rows, "by_symbology"), readers, reads
        ),
        "modules": _by_reader(
            "Right reads by pixels a module", "Pixels", groups(rows, "by_pixels_per_module"), readers, reads
        ),
    }
    tables["symbologies"] = _without_chance_matches(tables["symbologies"])
    if locating := distinct((row for row in rows if row["not_located"] or row["not_decoded"]), "reader"):
        tables["misses"] = _by_reader(
            "Misses: not located / located and not decoded", "Set", by_set, locating, lost
        )
    return tables


def _without_chance_matches(table: Table) -> Table:
    """Reads match by value or place, so a QR Code can count for a format that a peer lacks."""
    rows = [
        [
            "–"
            if reader in QR_ONLY_PEERS and kind_of(row[0]) == "matrix" and "QR" not in row[0].upper()
            else cell
            for reader, cell in zip(table.header, row, strict=True)
        ]
        for row in table.rows
    ]
    return replace(table, rows=rows)


def location_tables(rows: Sequence[Row]) -> dict[str, Table]:
    shares = ("precision", "recall", "f1")
    overlap = [
        [
            *(row[key] for key in ("set", "reader", "codes", "regions")),
            *(number(part[share]) for part in (row, row["pixels"]) for share in shares),
            number(row["cpu_ms"], ".2f"),
        ]
        for row in rows
    ]
    precision = [
        [row["set"], row["reader"], name, *map(number, values.values())]
        for row in rows
        for name, values in row["ap"].items()
    ]

    def f1(entries: list[Row]) -> str:
        total = summed(entries, ("matched", "regions", "codes"))
        return number(precision_recall_f1(*total.values())[2] if total["codes"] else None)

    return {
        "overlap": Table(
            f"Regions at an IoU of {rows[0]['iou']}, and pixel by pixel",
            [
                "Set",
                "Localizer",
                "Codes",
                "Regions",
                "Precision",
                "Recall",
                "F1",
                "Pixel P",
                "Pixel R",
                "Pixel F",
                "ms",
            ],
            overlap,
            2,
        ),
        "ap": Table(
            "Average precision",
            ["Set", "Localizer", "Class", "AP 0.5", "AP 0.5:0.95", "Small", "Medium", "Large"],
            precision,
            3,
        ),
        "modules": _by_reader(
            "F1 by pixels a module",
            "Pixels",
            groups(rows, "by_pixels_per_module"),
            distinct(rows, "reader"),
            f1,
        ),
    }


def low_resolution_tables(rows: Sequence[Row]) -> dict[str, Table]:
    tables = {}
    for kind in distinct(rows, "kind"):
        mine = [row for row in rows if row["kind"] == kind]
        lines = []
        for reader in distinct(mine, "reader"):
            steps = [row for row in mine if row["reader"] == reader]
            cpu_ms = sum(row["cpu_ms"] for row in steps) / len(steps)
            lines.append(
                [reader, *(f"{row['share']:.0%}" for row in steps), summed(steps)["wrong"], f"{cpu_ms:.2f}"]
            )
        header = [
            "Pixels a module",
            *(f"{step:.1f}" for step in distinct(mine, "pixels_per_module")),
            "Wrong",
            "ms",
        ]
        tables[kind] = Table(f"Share read of {mine[0]['codes']} shrunk {kind} codes", header, lines)
    return tables


def envelope_tables(rows: Sequence[Row]) -> dict[str, Table]:
    cases: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        pose = "any rotation" if row["any_rotation"] else "upright"
        cases[f"{row['format']}, {row['pixels_per_module']:g} px, {pose}", row["reader"]].append(row)
    lines = [
        [
            *case,
            *(number(row["limit"], "g") for row in each),
            "{wrong} of {codes:,}".format(**summed(each, ("wrong", "codes"))),
        ]
        for case, each in cases.items()
    ]
    header = ["Code", "Reader", *(SWEEPS[name].title for name in distinct(rows, "condition")), "Wrong"]
    return {"limits": Table("The worst value at which 90% are read", header, lines, 2)}


def reason_tables(rows: Sequence[Row]) -> dict[str, Table]:
    lines = [
        [
            row["condition"],
            ", ".join(f"{name} {count}" for name, count in row["others"].items()),
            row["codes"],
            row["right"],
        ]
        for row in rows
    ]
    return {"reasons": Table("Reasons given", ["Condition", "Named instead", "Codes", "Named"], lines, 2)}


def ablation_tables(rows: Sequence[Row]) -> dict[str, Table]:
    lines = []
    for part in distinct(rows, "without"):
        own = [row for row in rows if row["without"] == part]
        saved = sum(row["cpu_ms_saved"] for row in own) / sum(row["cpu_ms"] for row in own)
        lines.append([part, *(row["reads_lost"] for row in own), f"{saved:.1%}"])
    totals = {row["set"]: row["right"] for row in rows}
    header = ["Without", *(f"Lost of {right:,} in {name}" for name, right in totals.items()), "Time saved"]
    return {"ablation": Table("What each part earns", header, lines)}


def wrong_read_tables(rows: Sequence[Row]) -> dict[str, Table]:
    lines = [
        [row["frames"], row["reader"], *(f"{row[key]:,}" for key in ("count", "right", "wrong"))]
        for row in rows
    ]
    return {
        "wrong": Table(
            "Wrong reads on generated frames", ["Frames", "Reader", "Count", "Right", "Wrong"], lines, 2
        )
    }


def video_tables(rows: Sequence[Row]) -> dict[str, Table]:
    def line(name: str, reader: str, some: Sequence[Row]) -> list[Any]:
        counts = summed(some, ("labels", "logged", "twice", "wrong", "no_reads", "frames"))
        peer = summed(some, ("values", "peer_values", "peer_wrong"))
        ours, theirs = (sum(row[key] * row["frames"] for row in some) for key in ("cpu_ms", "peer_cpu_ms"))
        frames = counts.pop("frames")
        exact = "yes" if all(row["exact"] for row in some) else "NO"
        found = f"{peer['peer_values']} of {peer['values']} ({peer['peer_wrong']})"
        costs = f"{ours / frames:.2f}", f"{theirs / frames:.1f}", f"1/{theirs / ours:.1f}"
        return [name, reader, exact, *counts.values(), found, *costs]

    lines = [line(row["video"], row["reader"], [row]) for row in rows]
    lines += [
        line("All", name, [row for row in rows if row["reader"] == name]) for name in distinct(rows, "reader")
    ]
    header = ["Video", "Reader", "Exact", "Labels", "Logged", "Twice", "Wrong", "No-reads"]
    header += ["zxing-cpp's values (wrong)", "ms a frame", "zxing-cpp's", "Ratio"]
    return {"video": Table("Events", header, lines, 3)}
