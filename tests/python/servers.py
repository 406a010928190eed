"""A cache server on the loopback interface that a test can make misbehave."""

import contextlib
import http.server
import threading


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path))
        status, body = self.server.hook(self) or self.as_usual()
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def as_usual(self):
        files = self.server.files
        if self.command == "PUT":
            files[self.path] = self.body
            return 200, b""
        return (200, files[self.path]) if self.path in files else (404, b"")

    do_GET = do_PUT = do_POST = answer


class Server(http.server.ThreadingHTTPServer):
    """`hook` gets each request, and may return a status and a body in place of the usual answer."""

    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files, self.requests, self.hook = {}, [], lambda request: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *arguments):
        """Clients may go away."""

    def __exit__(self, *arguments):
        self.shutdown()
        self.server_close()
