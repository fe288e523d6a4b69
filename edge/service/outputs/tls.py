"""TLS for outputs. The receiver's certificate and name are always checked."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from edge.errors import EdgeError
from edge.service.outputs import OutputConfig


@dataclass(frozen=True, kw_only=True)
class TlsConfig(OutputConfig):
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    def tls_context(self) -> ssl.SSLContext:
        key = "ca_file"
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            # Python 3.13 would refuse an authority without a key usage, as Mosquitto's recipe makes it.
            if self.ca_file:
                context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            if self.cert_file:
                key = "cert_file or key_file"
                context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            raise EdgeError(f"output {self.name!r}: cannot load {key}: {error}") from None
        return context
