"""A real server on loopback, for the tests that need one."""

import http.client
import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from conftest import command


@dataclass
class Server:
    address: str
    process: subprocess.Popen

    def connection(self):
        return http.client.HTTPConnection(self.address.removeprefix("http://"), timeout=120)

    def request(self, path, body=None, headers=None, method=None):
        """The status, the parsed body and the headers."""
        connection = self.connection()
        content = json.dumps(body) if isinstance(body, dict | list) else body
        headers = {"Content-Type": "application/json", **(headers or {})}
        connection.request(method or ("GET" if body is None else "POST"), path, content, headers)
        reply = connection.getresponse()
        content = reply.read()
        connection.close()
        is_json = reply.headers["Content-Type"] == "application/json"
        return reply.status, json.loads(content) if is_json else content, reply.headers


@contextmanager
def serving(*options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command("serve", "--port", 0, *options), **pipes) as process:
        try:
            announcement = process.stdout.readline()
            assert announcement.startswith("Listening on "), announcement + process.stdout.read()
            yield Server(announcement.split()[-1], process)
        finally:
            process.terminate()
        # Any other line is a traceback, or may hold a text or a key.
        logged = [line for line in process.stdout if "Invalid HTTP request received" not in line]
        assert not logged, "".join(logged)
