import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory


@pytest.fixture
def pin(monkeypatch):
    """Gives gpiozero's stand-in for the pin with a number."""
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    return Device.pin_factory.pin
