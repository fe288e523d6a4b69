"""Home Assistant's MQTT discovery: a device with its last code, an event for automations, and its health."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

_TEXT = "(value_json.codes.values() | select | join(' ') if value_json.codes is defined else value_json.text)"
_OUTCOME = "value_json.verdict | default(value_json.kind)"
_IS_A_VALUE = f"({_OUTCOME}) in ['read', 'pass', 'mismatch']"
_LONGEST_STATE = 255


def discovery_messages(prefix: str, device: str, topic: str) -> Iterator[tuple[str, str]]:
    """Topics and payloads."""
    node = "edge_" + re.sub(r"[^A-Za-z0-9-]", lambda each: f"_{ord(each[0]):x}_", device)
    entities: dict[tuple[str, str], dict[str, Any]] = {
        ("sensor", "last_code"): {
            "name": "Last code",
            "icon": "mdi:barcode-scan",
            "state_topic": f"{topic}/events",
            "value_template": f"{{{{ {_TEXT}[:{_LONGEST_STATE}] if {_IS_A_VALUE} else this.state }}}}",
        },
        ("event", "scan"): {
            "name": "Scan",
            "state_topic": f"{topic}/events",
            "event_types": ["read", "no-read", "left", "rejected", "pass", "mismatch"],
            "value_template": f"{{{{ dict(value_json, event_type={_OUTCOME}) | tojson }}}}",
        },
        ("binary_sensor", "problem"): {
            "name": "Problem",
            "device_class": "problem",
            "entity_category": "diagnostic",
            "state_topic": f"{topic}/health",
            "payload_on": "problem",
            "payload_off": "ok",
        },
    }
    shared = {
        "availability_topic": f"{topic}/availability",
        "qos": 1,
        "device": {
            "identifiers": [node],
            "name": device,
            "model": "edge",
            "sw_version": version("barcode-edge"),
        },
    }
    for (component, name), entity in entities.items():
        payload = entity | shared | {"unique_id": f"{node}_{name}"}
        yield f"{prefix}/{component}/{node}/{name}/config", json.dumps(payload)
