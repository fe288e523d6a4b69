"""A scan's trace as text and as JSON."""

from collections.abc import Iterator
from typing import Any

from edge.geometry import Quad
from edge.results import RegionTrace, Scan


def explanation(scan: Scan) -> Iterator[str]:
    """A line for each region, and under it one for each rung that ran."""
    if not scan.trace:
        yield "nothing looks like a code"
    for number, region in enumerate(scan.trace, 1):
        quad = Quad(region.corners)
        place = f"{quad.size[0]:.0f}×{quad.size[1]:.0f} at ({quad.centre.real:.0f}, {quad.centre.imag:.0f})"
        yield f"region {number}, {region.kind}, {place}: {_outcome(region)}"
        for run in region.rungs:
            yield f"  {run.name:<20}{run.steps:6.1f} steps{run.ms:7.2f} ms"


def _outcome(region: RegionTrace) -> str:
    if region.diagnosis:
        return f"not read: {region.diagnosis}"
    found = (f"{read.format} at {read.pixels_per_module:.1f} pixels a module" for read in region.reads)
    return "read " + (", ".join(found) or "from another region")


def trace_as_dicts(scan: Scan) -> list[dict[str, Any]]:
    return [
        {
            "corners": Quad(region.corners).corners,
            "kind": region.kind,
            "reads": len(region.reads),
            "reason": region.reason,
            "pixels_per_module": region.pixels_per_module,
            "rungs": [
                {"name": run.name, "steps": round(run.steps, 1), "ms": round(run.ms, 3)}
                for run in region.rungs
            ],
        }
        for region in scan.trace
    ]
