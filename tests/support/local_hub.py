"""A Hugging Face Hub on loopback, for failures and file layouts that the real one won't give on demand."""

import hashlib
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
from onnx_text import parse


def write_split_model(path):
    """Write a model of 32 × 32 MACs, whose weights are in a separate file."""
    path.parent.mkdir(parents=True)
    text = "(float[1, 32] x) => (float[1, 32] y) { m = MatMul(x, w) i = Identity(m) y = HardSwish(i) }"
    onnx.save(parse(text, w=np.eye(32, dtype=np.float32)), path, save_as_external_data=True, location="w.bin")


@contextmanager
def local_hub(folder, outage=lambda file, asked: False, outage_status=503, commit="a" * 40):
    """Serve `folder`/files as the content of every repository.

    Yield the environment variables for a client, and a count of the requests for each file.
    """
    asked = Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.partition("/resolve/")[2].partition("/")[2]
            asked[name] += 1
            file = folder / "files" / name
            content = file.read_bytes() if file.is_file() else b""
            status = outage_status if outage(name, asked[name]) else 200 if content else 404
            self.send_response(status)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            if status == 503:
                self.send_header("Retry-After", "0")  # without this, the client doubles its pause each time
            if status == 404:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            endpoint = f"http://127.0.0.1:{server.server_port}"
            yield {"HF_ENDPOINT": endpoint, "HF_HOME": folder / "cache", "NO_PROXY": "127.0.0.1"}, asked
        finally:
            server.shutdown()
