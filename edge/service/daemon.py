"""The daemon: starts the parts, runs the main loop, and stops them in order."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import cv2

from edge.errors import EdgeError
from edge.service.config import Config
from edge.service.delivery import Ages, Delivery, Route, ToReceiver, start_delivery
from edge.service.events import Event
from edge.service.feed import Feed
from edge.service.log.journal import Journal
from edge.service.monitor import Monitor
from edge.service.outputs import Output, Policy, Site
from edge.service.pipeline import Pipeline
from edge.service.records.reload import Reloader
from edge.service.sources import Source, find_source
from edge.service.status import StatusServer
from edge.service.switchboard import Switchboard
from edge.service.triggers import Triggers
from edge.service.watchdog import Watchdog

_logger = logging.getLogger(__name__)
_SECONDS_TO_DELIVER_AT_STOP = 2.0


class Daemon:
    """`console` is an output that gets this run's events alone. `load` reads the configuration again."""

    def __init__(
        self,
        config: Config,
        console: Output | None = None,
        source: Source | None = None,
        prints_no_reads: bool = False,
        load: Callable[[], Config] | None = None,
    ) -> None:
        self._config, self._console, self._prints_no_reads = config, console, prints_no_reads
        self._source = source or find_source(config)
        self._watchdog = Watchdog()
        self._reloader = Reloader(config, load or (lambda: config))
        self._stopping = False

    def reload(self) -> None:
        """Take `[accept]`, `[record]` and the lists anew. Safe in a signal handler."""
        self._reloader.is_wanted = True

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self) -> Monitor:
        """Until the source ends or `stop` is called."""
        config = self._config
        cv2.setNumThreads(config.threads)
        with ExitStack() as stack:
            switchboard = stack.enter_context(closing(Switchboard()))
            triggers = None
            if config.trigger.enabled:
                triggers = stack.enter_context(closing(Triggers(config.trigger, switchboard)))
            pipeline = Pipeline(config, self._source, triggers)
            journal = stack.enter_context(
                closing(Journal(config.log, [each.name for each in config.outputs]))
            )
            deliveries: list[Delivery] = []
            stack.callback(self._finish_deliveries, journal, deliveries)
            monitor = Monitor(config, Feed(self._source, config.camera.stall_seconds), journal, deliveries)
            monitor.notices.append(lambda: self._reloader.problem)
            monitor.notices.append(pipeline.clock_warning)
            site = Site(
                config.device, journal.id, switchboard, is_healthy=lambda: not monitor.reading_faults()
            )
            if triggers:
                monitor.triggers, site = triggers, replace(site, question=triggers.question)
                monitor.troubles += triggers.troubles
                monitor.notices.append(triggers.complaint)
            ages = Ages(journal)
            for each in config.outputs:
                deliveries.append(start_delivery(each, journal, site, ages))
            if self._console:
                route = Route(Policy(name="console", no_reads=self._prints_no_reads), journal, site, ages)
                deliveries.append(ToReceiver(route, self._console, resumes=False))
            switchboard.start()
            stack.enter_context(closing(StatusServer(config.log.path, monitor.summary)))
            self._start_page(monitor, stack)
            monitor.note_start()
            stack.callback(monitor.note_stop)
            stack.callback(lambda: _record(pipeline.finish(), monitor))
            self._watchdog.notify("READY=1")
            stack.callback(self._watchdog.notify, "STOPPING=1")
            self._loop(pipeline, monitor, switchboard)
        return monitor

    def _loop(self, pipeline: Pipeline, monitor: Monitor, switchboard: Switchboard) -> None:
        with closing(monitor.feed.frames()) as frames:
            for frame in frames:
                if reloaded := self._reloader.poll():
                    config, rules = reloaded
                    pipeline.take_rules(config.accept, rules)
                    monitor.accept = config.accept
                _record(pipeline.process(frame), monitor)
                if frame:
                    monitor.note_frame(frame.image, pipeline.stage_ms, pipeline.in_view)
                self._watchdog.feed(monitor.headline())
                if self._stopping:
                    return
                if switchboard.has_failed:
                    raise EdgeError("the TCP server has stopped")
                for delivery in monitor.deliveries:
                    if not delivery.running:  # A restart is better than an output that is silently dead.
                        raise EdgeError(f"output {delivery.name!r} has stopped")

    def _start_page(self, monitor: Monitor, stack: ExitStack) -> None:
        page = self._config.page
        asked_for = page.enabled or page.port is not None
        if page.enabled is False or not (asked_for or self._source.is_live):
            return
        from edge.service.page.server import PageServer

        try:
            server = stack.enter_context(closing(PageServer(monitor)))
        except EdgeError as error:
            if asked_for:
                raise
            _logger.warning("%s; going on without it", error)
        else:
            _logger.info("the set-up page is at %s", server.address)

    def _finish_deliveries(self, journal: Journal, deliveries: Sequence[Delivery]) -> None:
        """After a file, receivers that work get all the time that they need; after `stop`, a moment."""
        journal.flush()
        for delivery in deliveries:
            delivery.finish()
        deadline = None
        while waiting := [each for each in deliveries if each.running]:
            if self._stopping:
                deadline = deadline or time.monotonic() + _SECONDS_TO_DELIVER_AT_STOP
                if time.monotonic() > deadline:
                    break
            waiting[0].wait(0.1)
        for delivery in deliveries:
            delivery.abandon()
            if delivery.name != "console" and (waiting_events := delivery.waiting):
                _logger.warning("output %r: %d events wait for the next run", delivery.name, waiting_events)


def _record(events: Sequence[Event], monitor: Monitor) -> None:
    monitor.journal.append(events)
    monitor.note_turn(events)
