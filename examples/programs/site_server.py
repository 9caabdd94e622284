"""An HTTPS server on localhost:18443. Its certificate authority goes into the file that is named."""

import ssl
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import trustme


class Status(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"status": "ok", "load": 1.10}\n')


authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
authority.issue_cert("localhost").configure_cert(context)
with HTTPServer(("127.0.0.1", 18443), Status) as server:
    server.socket = context.wrap_socket(server.socket, server_side=True)
    authority.cert_pem.write_to_path(sys.argv[1])
    server.serve_forever()
