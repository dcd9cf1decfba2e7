"""A SeaweedFS server on loopback, for the tests and the measurements of s3:// locations."""

import contextlib
import json
import os
import random
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

BUCKET = "bench"
GRPC_OFFSET = 10000  # each of its ports also takes the one this much higher


def find_weed() -> str | None:
    """On PATH, or where `require_conda_package seaweedfs=4.18` of common.sh puts it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return shutil.which("weed") or shutil.which(cache / "gpubench/conda/seaweedfs/bin/weed")


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def free_ports(count: int) -> list[int]:
    """Below those that Linux gives to outgoing connections."""
    ports = random.sample(range(12000, 22000), 200)
    return [port for port in ports if is_free(port) and is_free(port + GRPC_OFFSET)][:count]


def request(variables: dict[str, str], method: str, path: str, body: str = "") -> str | None:
    """The response, or nothing if it failed. Through curl, so that it does not rest on gpubench."""
    words = ["curl", "--config", "-", "--silent", "--fail", "--max-time", "20", "-X", method]
    words += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
    words += ["--noproxy", "*", f"{variables['AWS_ENDPOINT_URL']}/{path}"]
    words += ["-H", "Content-Type: text/plain", "--data-binary", body] if body else []
    key = f"user = {variables['AWS_ACCESS_KEY_ID']}:{variables['AWS_SECRET_ACCESS_KEY']}"
    done = subprocess.run(words, input=key, capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else None


@contextlib.contextmanager
def serve(weed: str, folder: Path) -> Iterator[dict[str, str]]:
    """Gives the environment variables that lead to it. It has one bucket, and stores in folder."""
    master, volume, filer, s3 = free_ports(4)
    key = {"accessKey": secrets.token_hex(8), "secretKey": secrets.token_hex(20)}
    user = {"name": "bench", "credentials": [key], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    flags = f"""server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
        -master.port={master} -volume.port={volume} -filer.port={filer} -s3 -s3.port={s3}
        -s3.port.iceberg=0 -s3.config=users.json -filer.localSocket=filer.sock
        -s3.localSocket=s3.sock -master.volumeSizeLimitMB=4096 -volume.max=32
        -volume.minFreeSpace=1GiB -volume.preStopSeconds=0"""
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{s3}",
        "AWS_ACCESS_KEY_ID": key["accessKey"],
        "AWS_SECRET_ACCESS_KEY": key["secretKey"],
        "AWS_SESSION_TOKEN": "",
        "AWS_REGION": "us-east-1",
        "no_proxy": "127.0.0.1",
    }
    log = folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [weed, *flags.split()], cwd=folder, stdout=output, stderr=output
        ) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while request(variables, "PUT", BUCKET) is None:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
            yield variables
        finally:
            server.kill()
