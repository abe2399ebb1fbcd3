"""The extension's side of the socket, without a browser."""

import json
import time
from collections import defaultdict, deque

from cqa_server.guards import EXTENSION_SOCKET
from cqa_server.live.protocol import PROTOCOL

ORIGIN = "chrome-extension://abcdefghijklmnopabcdefghijklmnop"


class Extension:
    def __init__(self, server, **options):
        self.socket = server.raw_socket(EXTENSION_SOCKET, origin=ORIGIN, **options)
        self.inboxes = defaultdict(deque)
        proof = server.credentials.key(f"extension {server.port} {self.receive(None)['nonce']}")
        self.send(type="hello", protocol=PROTOCOL, nonce="ours", proof=proof)
        assert self.receive(None)["proof"] == server.credentials.key(f"server {server.port} ours")

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def receive(self, tab="tab"):
        """The next message for one tab. Those for others are kept."""
        while not self.inboxes[tab]:
            message = json.loads(self.socket.recv())
            self.inboxes[message.get("tab")].append(message)
        return self.inboxes[tab].popleft()

    def send_page(self, url, content, tab="tab", **fields):
        defaults = {"private": False, "seen_at": time.time()}
        self.send(type="page", tab=tab, url=url, content=content, **defaults | fields)

    def badges(self, tab="tab"):
        """By id, once the tab's page has been answered in full."""
        badges = {}
        while (message := self.receive(tab))["type"] != "read":
            assert message["type"] == "badges", message
            badges |= {question["id"]: question for question in message["questions"]}
        return badges

    def show(self, url, content, tab="tab", **fields):
        self.send_page(url, content, tab, **fields)
        return self.badges(tab)

    def pushed(self, wanted, tab="tab"):
        """The first badge from now on of which wanted() is true."""
        while True:
            message = self.receive(tab)
            assert message["type"] != "error", message
            for question in message["questions"] if message["type"] == "badges" else ():
                if wanted(question):
                    return question

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close(timeout=0)
        self.socket.shutdown()
