"""Prometheus metrics, gathered when they are asked for."""

from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge.service.monitor import Monitor

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def render_metrics(monitor: Monitor) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Daemon(monitor))
    ProcessCollector(registry=registry)
    return generate_latest(registry)


class _Daemon(Collector):
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def collect(self) -> Iterator[Metric]:
        monitor, counter, gauge = self._monitor, CounterMetricFamily, GaugeMetricFamily
        yield gauge("edge_healthy", "1 while /healthz gives 200.", not monitor.faults())
        yield counter("edge_frames", "Frames examined.", monitor.frames)
        yield counter("edge_frames_dropped", "Frames that a newer one replaced.", monitor.feed.dropped)
        yield counter("edge_source_failures", "Times that the source failed.", monitor.feed.trouble.count)
        yield counter("edge_log_failures", "Writes to the log that failed.", monitor.journal.trouble.count)
        yield counter("edge_events_lost", "Events dropped undelivered.", monitor.journal.dropped_undelivered)
        yield _labelled(counter("edge_events", "Events.", labels=["kind"]), monitor.events)
        yield _labelled(counter("edge_records", "Records.", labels=["verdict"]), monitor.verdicts)
        yield gauge("edge_view_dark", "1 while the view is dark.", monitor.view.blindness == "dark")
        yield gauge("edge_view_covered", "1 while it shows no detail.", monitor.view.blindness == "covered")
        if triggers := monitor.triggers:
            yield counter("edge_triggers", "Triggers.", triggers.count)
            yield counter("edge_triggers_not_understood", "Other messages.", triggers.not_understood)
        yield _labelled(
            counter("edge_stage_seconds", "Time spent.", labels=["stage"]),
            {stage: milliseconds / 1000 for stage, milliseconds in monitor.total_stage_ms().items()},
        )
        yield _labelled(
            gauge("edge_output_backlog", "Events not yet delivered.", labels=["output"]),
            {each.name: each.waiting for each in monitor.deliveries},
        )
        yield _labelled(
            gauge("edge_output_up", "1 while the receiver is reached.", labels=["output"]),
            {each.name: not each.trouble.cause for each in monitor.deliveries},
        )
        yield _labelled(
            gauge("edge_output_failing_seconds", "How long it has been failing.", labels=["output"]),
            {each.name: each.failing_seconds for each in monitor.deliveries},
        )
        yield _labelled(
            gauge("edge_output_set_aside", "Events that the receiver refused.", labels=["output"]),
            {each.name: monitor.journal.refusal_counts.get(each.name, 0) for each in monitor.deliveries},
        )
        yield _labelled(
            counter("edge_output_too_old", "Events left out for their age.", labels=["output"]),
            {each.name: each.route.too_old for each in monitor.deliveries},
        )


def _labelled(family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[str, float]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family
