"""One HTTP POST for each event."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import unquote, urlsplit

from edge.errors import EdgeError
from edge.schema import secret
from edge.service.events import Event
from edge.service.outputs import TIMEOUT_SECONDS, Output, Refused, Site
from edge.service.outputs.tls import TlsConfig
from edge.text import base64

_MOST_REPLY_BYTES = 1 << 16
# These 4xx statuses are about the login, the address or the moment, so any other event would get them too.
_NOT_ABOUT_CONTENT = {401, 403, 404, 405, 407, 408, 421, 425, 426, 429}
_VISIBLE_ASCII = re.compile(r"[!-~]+")


@dataclass(frozen=True, kw_only=True)
class Config(TlsConfig):
    url: str = secret("")
    token: str | None = secret()

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.url)
            valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            valid = False
        # Checked here because http.client's own complaints quote the secret.
        if not (valid and _VISIBLE_ASCII.fullmatch(self.url)):
            raise EdgeError("url must be an http:// or https:// address, in ASCII without spaces")
        if self.token is not None and not _VISIBLE_ASCII.fullmatch(self.token):
            raise EdgeError("token must be ASCII without spaces")

    def create(self, site: Site) -> Output:
        return Webhook(self)


class Webhook(Output):
    def __init__(self, config: Config) -> None:
        url = urlsplit(config.url)
        host = url.netloc.rpartition("@")[2]
        self._target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        self._headers = {"Content-Type": "application/json"}
        if config.token:
            self._headers["Authorization"] = f"Bearer {config.token}"
        elif url.username:
            login = unquote(f"{url.username}:{url.password or ''}")
            self._headers["Authorization"] = f"Basic {base64(login.encode())}"
        self._connection = (
            HTTPSConnection(host, timeout=TIMEOUT_SECONDS, context=config.tls_context())
            if url.scheme == "https"
            else HTTPConnection(host, timeout=TIMEOUT_SECONDS)
        )
        self._reached = self._is_failing = False

    def connect(self) -> None:
        if not self._reached:
            self._connection.connect()
            self._connection.close()  # Some servers attend to one connection at a time.
            self._reached = True

    def send(self, answer: Sequence[Event]) -> None:
        for event in answer:
            self._is_failing = True
            was_idle = self._connection.sock is not None
            try:
                status = self._post(event)
            except OSError:
                if not was_idle:
                    raise
                self._connection.close()  # Servers drop idle connections without a word.
                status = self._post(event)
            is_refusal = status // 100 == 4 and status not in _NOT_ABOUT_CONTENT
            self._is_failing = status // 100 != 2 and not is_refusal
            if status // 100 != 2:
                failure = Refused if is_refusal else ConnectionError
                raise failure(f"the receiver answers with HTTP status {status}")

    def is_up(self) -> bool:
        return not self._is_failing

    def disconnect(self) -> None:
        self._connection.close()
        self._reached = False

    def _post(self, event: Event) -> int:
        headers = self._headers | {"Idempotency-Key": event.id}
        try:
            self._connection.request("POST", self._target, event.as_json().encode(), headers)
            reply = self._connection.getresponse()
            reply.read(_MOST_REPLY_BYTES)
        except HTTPException as error:
            raise ConnectionError(f"no valid HTTP reply ({type(error).__name__})") from None
        if not reply.isclosed():
            self._connection.close()
        return reply.status
