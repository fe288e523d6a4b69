"""What a command has measured, as JSON lines, terminal tables or one self-contained page."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from edge.text import printable
from tools.evaluation.reading import ReadScore
from tools.evaluation.reports import tables
from tools.evaluation.reports.gallery import exhibits
from tools.evaluation.reports.tables import Row, Table

_EXHIBITS = 120


@dataclass(frozen=True)
class Part:
    title: str
    explanation: str
    tables: Callable[[Sequence[Row]], dict[str, Table]]


PARTS = {
    "reads": Part(
        "Reading",
        "Every reader gets the same whole gray picture on one thread. A code counts if its value is known or"
        " it is two-dimensional.",
        tables.read_tables,
    ),
    "locate": Part(
        "Localization",
        "Regions and labels are matched one to one by the overlap (IoU) of their upright boxes; every"
        " unmatched region is false. The pixel-wise figures use the outlines themselves.",
        tables.location_tables,
    ),
    "low-resolution": Part(
        "Low resolution",
        "Real codes of at least 3.2 pixels a module, cut out and shrunk with a bicubic filter.",
        tables.low_resolution_tables,
    ),
    "envelope": Part(
        "Envelope",
        "Generated codes in a 640×480 frame, with one condition worsened at a time.",
        tables.envelope_tables,
    ),
    "reasons": Part(
        "Reasons",
        "Generated codes with one condition worsened until they fail, and the reason given.",
        tables.reason_tables,
    ),
    "ablate": Part(
        "Ablation",
        "Each picture is read again without one rung or special case at a time.",
        tables.ablation_tables,
    ),
    "wrong-reads": Part(
        "Wrong reads",
        "Generated codes degraded to and past being readable, and patterns that only look like codes.",
        tables.wrong_read_tables,
    ),
    "video": Part(
        "Videos",
        "Each label must give one event. zxing-cpp reads whole frames and follows nothing, so it is scored by"
        " the values that it reads in any frame.",
        tables.video_tables,
    ),
}


@dataclass
class Report:
    command: str
    rows: dict[str, list[Row]] = field(default_factory=dict)
    """By part."""
    gallery: list[ReadScore] = field(default_factory=list)
    """One reader's scores, whose failures the page shows."""
    skipped: list[str] = field(default_factory=list)

    def add(self, part: str, rows: Sequence[Row]) -> None:
        if rows:
            self.rows.setdefault(part, []).extend(rows)

    def as_json_lines(self) -> str:
        return "\n".join(
            json.dumps({"part": part, **row}) for part, rows in self.rows.items() for row in rows
        )

    def as_text(self) -> str:
        found = [table for part, rows in self.rows.items() for table in PARTS[part].tables(rows).values()]
        return "\n\n".join(f"{table.title}\n\n{table.render()}" for table in found if table.rows)

    def as_page(self) -> str:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
        environment.filters["printable"] = printable
        return environment.get_template("report.html").render(
            report=self,
            sections=[
                (PARTS[part], PARTS[part].tables(rows), _plots(part, rows))
                for part, rows in self.rows.items()
            ],
            exhibits=exhibits(self.gallery, _EXHIBITS),
            failures=sum(len(score.failures) for score in self.gallery),
        )


def _plots(part: str, rows: Sequence[Row]) -> dict[str, Any]:
    """By the text that stands in for each."""
    from tools.evaluation.reports import plots  # Matplotlib takes half a second to import.

    if part == "reads":
        drawn = {"Reads against time": plots.reads_against_time(rows)}
        if tables.groups(rows, "by_pixels_per_module").keys() - {"unknown"}:
            drawn["Read rate against pixels a module"] = plots.reads_against_modules(rows)
        return drawn
    if part == "locate":
        return {
            f"{share} against IoU": plots.against_iou(rows, share) for share in ("f1", "precision", "recall")
        }
    if part == "low-resolution":
        return {
            f"Share read of shrunk {kind} codes": plots.shrunk_codes(
                [row for row in rows if row["kind"] == kind]
            )
            for kind in tables.distinct(rows, "kind")
        }
    return {}
