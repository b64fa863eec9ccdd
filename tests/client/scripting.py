"""A stand-in for Triton's HTTP port, for the answers that the real one gives only in trouble."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EMPTY = json.dumps({"text": "", "segments": [], "models": {}})
ANSWER = 200, {"outputs": [{"name": "result", "datatype": "BYTES", "shape": [1], "data": [EMPTY]}]}
FULL = 503, {"error": "in ensemble 'translate', overloaded: try again"}


@contextlib.contextmanager
def scripted_server():
    """It gives each request the next answer of a list, which it uses up."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            if (answer := answers.pop(0)) is None:
                return time.sleep(1)
            self.send_response(answer[0])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            return self.wfile.write(json.dumps(answer[1]).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", answers
        finally:
            server.shutdown()
