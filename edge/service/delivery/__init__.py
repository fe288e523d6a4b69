"""Feeding outputs from the log: in order, at least once, and each on its own thread."""

from edge.service.delivery.ages import Ages
from edge.service.delivery.clients import ToClients
from edge.service.delivery.courier import Delivery, Route, ToReceiver
from edge.service.log.journal import Journal
from edge.service.outputs import OutputConfig, Server, Site

__all__ = ["Ages", "Delivery", "Route", "ToReceiver", "start_delivery"]


def start_delivery(config: OutputConfig, journal: Journal, site: Site, ages: Ages) -> Delivery:
    route, output = Route(config, journal, site, ages), config.create(site)
    return ToClients(route, output) if isinstance(output, Server) else ToReceiver(route, output)
