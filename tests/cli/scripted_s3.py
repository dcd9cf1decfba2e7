"""An S3 server on loopback that keeps its objects in memory, and fails where a test tells it to."""

import contextlib
import http.server
import re
import socket
import ssl
import threading
import urllib.parse
from xml.etree import ElementTree
from xml.sax.saxutils import escape

ACCESS_KEY = "AKIASCRIPTEDKEY"
SECRET_KEY = "scripted/secret+key"
TOKEN = "scripted-session-token"


def error_body(code, message=""):
    return f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"


class Request(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *words):
        pass

    def serve(self):
        path, _, query = self.path.partition("?")
        self.key = urllib.parse.unquote(path).removeprefix("/bench").removeprefix("/")
        self.query = dict(urllib.parse.parse_qsl(query, keep_blank_values=True))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.is_read = self.command == "GET" and bool(self.key)
        self.server.log.append(self.summary())
        fault = self.server.take_fault(self)
        if fault:
            fault(self)
        else:
            self.reply(*self.perform())

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def summary(self):
        return {"method": self.command, "key": self.key, **self.query, **self.headers}

    def reply(self, status, body=b"", headers=None, sent=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:sent])

    def perform(self):
        objects = self.server.objects
        if not self.key and "uploads" in self.query:
            return 200, self.listing_of_uploads()
        if not self.key:
            return 200, self.listing()
        if "uploads" in self.query:
            upload = f"id/{len(self.server.log)}+{self.key}="
            self.server.uploads[upload] = {}
            inside = f"<UploadId>{escape(upload)}</UploadId>"
            return 200, f"<InitiateMultipartUploadResult>{inside}</InitiateMultipartUploadResult>"
        if "uploadId" in self.query:
            return self.perform_on_upload(self.query["uploadId"])
        if self.command == "PUT":
            objects[self.key] = self.body
            return 200, ""
        if self.command == "DELETE":
            objects.pop(self.key, None)
            return 204, ""
        if self.key not in objects:
            return 404, error_body("NoSuchKey")
        return self.content(objects[self.key])

    def perform_on_upload(self, upload):
        if upload not in self.server.uploads:
            return 404, error_body("NoSuchUpload")
        if self.command == "PUT":
            etag = f'"part{self.query["partNumber"]}"'
            self.server.uploads[upload][etag] = self.body
            return 200, "", {"ETag": etag}
        parts = self.server.uploads.pop(upload)
        if self.command == "DELETE":
            return 204, ""
        etags = ElementTree.fromstring(self.body).findall(".//{*}ETag")
        self.server.objects[self.key] = b"".join(parts[etag.text] for etag in etags)
        return 200, " \n<CompleteMultipartUploadResult/>"

    def content(self, data):
        if "Range" not in self.headers:
            return 200, data, {}
        first, last = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers["Range"]).groups()
        begin = int(first) if first else max(len(data) - int(last), 0)
        end = min(int(last) + 1, len(data)) if first and last else len(data)
        if begin >= end:
            return 416, error_body("InvalidRange"), {}
        return 206, data[begin:end], {"Content-Range": f"bytes {begin}-{end - 1}/{len(data)}"}

    def listing_of_uploads(self):
        keys = {upload: upload.partition("+")[2][:-1] for upload in self.server.uploads.copy()}
        entries = "".join(
            f"<Upload><Key>{escape(key)}</Key><UploadId>{escape(upload)}</UploadId></Upload>"
            for upload, key in keys.items()
            if key.startswith(self.query["prefix"])
        )
        return f"<ListMultipartUploadsResult>{entries}</ListMultipartUploadsResult>"

    def listing(self):
        prefix = self.query["prefix"]
        entries = {}
        for key, data in sorted(self.server.objects.copy().items()):
            folder, slash, _ = key.removeprefix(prefix).partition("/")
            if key.startswith(prefix) and slash and "delimiter" in self.query:
                name = escape(f"{prefix}{folder}/")
                entries[name] = f"<CommonPrefixes><Prefix>{name}</Prefix></CommonPrefixes>"
            elif key.startswith(prefix):
                size = f"<Size>{len(data)}</Size>"
                entries[key] = f"<Contents><Key>{escape(key)}</Key>{size}</Contents>"
        first = int(self.query.get("continuation-token", "0").removeprefix("a/b+c= &"))
        end = first + self.server.page_size
        page = "".join(list(entries.values())[first:end])
        if end < len(entries):
            token = escape(f"a/b+c= &{end}")
            page += "<IsTruncated>true</IsTruncated>"
            page += f"<NextContinuationToken>{token}</NextContinuationToken>"
        return f"<ListBucketResult>{page}</ListBucketResult>"


class ScriptedS3(http.server.ThreadingHTTPServer):
    """It has the bucket `bench`, and checks no signature."""

    request_queue_size = 1024

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Request)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.objects, self.uploads, self.log, self.faults = {}, {}, [], []
        self.connections = []
        self.page_size = 1000
        self.lock = threading.Lock()
        self.has_ended = threading.Event()
        url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        self.variables = {
            "AWS_ENDPOINT_URL": url,
            "AWS_ENDPOINT_URL_S3": url,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_SESSION_TOKEN": TOKEN,
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def fail(self, when, how, times=10**9):
        """Has how(request) answer the next requests for which when(request) holds."""
        self.faults.append({"when": when, "how": how, "times": times})

    def take_fault(self, request):
        with self.lock:
            for fault in self.faults:
                if fault["times"] > 0 and fault["when"](request):
                    fault["times"] -= 1
                    return fault["how"]
        return None

    def process_request(self, connection, address):
        self.connections.append(connection)
        super().process_request(connection, address)

    def handle_error(self, connection, address):
        """Clients hang up when they give a request up."""

    def go_away(self):
        self.has_ended.set()
        self.shutdown()
        self.socket.close()
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def answer(status, code, message="", headers=None):
    return lambda request: request.reply(status, error_body(code, message), headers)


def stall(request):
    request.server.has_ended.wait()
    request.close_connection = True


def break_off(request):
    status, body, headers = request.perform()
    request.reply(status, body, headers, sent=len(body) // 2)
    request.close_connection = True


def lose_response(request):
    request.perform()
    request.close_connection = True
