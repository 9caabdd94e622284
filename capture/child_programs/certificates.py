"""Issue the proxy's certificates from a temporary authority that only the child is told to trust."""

import os
import ssl
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...cassettes.errors import FieldtapeError

#: Where clients look for the authorities that they trust.
CA_VARIABLES = (
    *("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS"),
    *("AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "DENO_CERT", "PIP_CERT", "HTTPLIB2_CA_CERTS"),
    *("NIX_SSL_CERT_FILE", "PERL_LWP_SSL_CA_FILE", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE"),
)


def trusted_files(environment: Mapping[str, str]) -> list[str]:
    """Return the CA files that a program would trust without the proxy."""
    named = (ssl.get_default_verify_paths().cafile, *map(environment.get, CA_VARIABLES))
    return [file for file in dict.fromkeys(named) if file and os.path.isfile(file)]


def upstream_trust() -> ssl.SSLContext:
    """Return the TLS context that verifies real servers."""
    context = ssl.create_default_context()
    for file in trusted_files(os.environ):
        with suppress(OSError):
            context.load_verify_locations(file)
    return context


class Authority:
    """Issues a certificate for each host that a client asks for. Its own key stays in memory."""

    def __init__(self, folder: Path) -> None:
        try:
            import trustme
        except ImportError:
            raise FieldtapeError(
                "Serving HTTPS through the proxy needs trustme, from the extra `proxy`. "
                "Install it: pip install trustme"
            ) from None
        self._authority = trustme.CA(organization_name="fieldtape")
        self._folder = folder
        self._contexts: dict[str, ssl.SSLContext] = {}
        self._lock = threading.Lock()
        #: Its certificate, followed by the usual ones, for the hosts that pass through.
        self.bundle = folder / "authorities.pem"
        usual = (Path(file).read_bytes() for file in trusted_files(os.environ))
        self.bundle.write_bytes(b"\n".join([self._authority.cert_pem.bytes(), *usual]))

    def variables(self) -> dict[str, str]:
        """Return the variables that make a child trust this authority."""
        # A wget that is built with GnuTLS reads none of the usual ones.
        usual, ours = Path(os.environ.get("SYSTEM_WGETRC", "/etc/wgetrc")), self._folder / "wgetrc"
        settings = usual.read_bytes() if os.access(usual, os.R_OK) else b""
        ours.write_bytes(b"%s\nca_certificate = %s\n" % (settings, bytes(self.bundle)))
        return dict.fromkeys(CA_VARIABLES, str(self.bundle)) | {"SYSTEM_WGETRC": str(ours)}

    def context(self, host: str) -> ssl.SSLContext:
        """Return the server-side TLS context for a host."""
        with self._lock:
            if host not in self._contexts:
                chain, context = self._folder / "host.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                self._authority.issue_cert(host).private_key_and_cert_chain_pem.write_to_path(chain)
                context.load_cert_chain(chain)
                chain.unlink()
                context.set_alpn_protocols(["http/1.1"])
                self._contexts[host] = context
            return self._contexts[host]
