"""Results as lines of text."""

from typing import Any

from edge.text import printable

_LAYOUT = "{:<23} {:<12} {:>5} {:>3} {:>8} {:>8} {:>8} {:>8} {:>7} {:>5} {:>6} | {:>8} {:>6} {:>9}"
HEADER = "\n".join(
    _LAYOUT.format(*line.split(","))
    for line in (
        ",,,,mean,median,p99,CPU,,peak,,zxing,,CPU over",
        "pictures,localizer,size,thr,ms,ms,ms,ms,units,MB,reads,CPU ms,reads,zxing's",
    )
)


def format_result(result: dict[str, Any]) -> str:
    """A row under HEADER, and below it the mean milliseconds of each stage."""
    row = _LAYOUT.format(
        printable(result["pictures"]),
        printable(result["localizer"]),
        result["size"] or "own",
        result["threads"],
        *(f"{result[key]:.3f}" for key in ("mean_ms", "median_ms", "p99_ms", "cpu_ms")),
        f"{result['units']:.1f}",
        f"{result['peak_memory_mb']:.0f}" if result["peak_memory_mb"] else "-",
        "-" if result["reads"] is None else result["reads"],
        f"{result['zxing_cpp']['cpu_ms']:.3f}",
        result["zxing_cpp"]["reads"],
        f"{result['cpu_ratio']:.3f}",
    )
    stages = ", ".join(f"{name} {ms:.3f}" for name, ms in result["stage_ms"].items())
    return f"{row}\n    {stages}" if stages else row


def format_machine(machine: dict[str, Any]) -> str:
    facts = [machine["model"] or machine["processor"], f"{machine['cores']} cores"]
    if machine["temperature_c"] is not None:
        facts.append(f"{machine['temperature_c']:.0f} °C")
    return ", ".join(facts + (machine["throttling"] or []))
