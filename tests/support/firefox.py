"""A real Firefox whose only network is a proxy that serves given pages and forwards nothing."""

import os
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from selenium import webdriver

from tests.support.browser import program

OFFLINE = {
    "network.proxy.type": 1,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@contextmanager
def _proxy(pages, folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError), tls.wrap_socket(self.connection.dup(), server_side=True) as tunnel:
                Handler(tunnel, self.client_address, self.server)

        def do_GET(self):
            content = pages.get(f"https://{self.headers['Host']}{self.path}")
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len((content or "").encode())))
            self.end_headers()
            self.wfile.write((content or "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def firefox(extension, pages, folder, private=False):
    """A Selenium driver. `pages` maps https addresses to their content."""
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    service = webdriver.FirefoxService(executable_path=program("geckodriver"))
    options.add_argument("-headless")
    options.accept_insecure_certs = True
    with _proxy(pages, folder) as port, mock.patch.dict(os.environ, SE_OFFLINE="true", SE_AVOID_STATS="true"):
        preferences = OFFLINE | {"browser.privatebrowsing.autostart": private}
        for scheme in ("http", "ssl"):
            preferences |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": port}
        for name, value in preferences.items():
            options.set_preference(name, value)
        with webdriver.Firefox(options=options, service=service) as driver:
            driver.execute("INSTALL_ADDON", {"path": str(extension), "temporary": True, "allowPrivateBrowsing": True})
            yield driver
