"""s3:// locations, on SeaweedFS and on a server whose faults are scripted. Both are on loopback."""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import pytest
import seaweedfs
from processes import UNDER_MPI, processes_with, wait_until
from scripted_s3 import (
    ACCESS_KEY,
    SECRET_KEY,
    TOKEN,
    ScriptedS3,
    answer,
    break_off,
    lose_response,
    stall,
)
from storage_samples import Workload, data_files, read_json, require_a_disk, stored_case

# One rank, whose larger file has two parts.
CHECKPOINT = "storage checkpoint -m 8b -n 1 --scale 2500 --checkpoints 1 --pause 0 -f s3://bench/ck"


@pytest.fixture
def lead_to(monkeypatch):
    def set_variables(variables):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_variables


@pytest.fixture(autouse=True)
def server(lead_to):
    """For every test, so that none can reach AWS."""
    server = ScriptedS3()
    lead_to(server.variables)
    yield server
    server.go_away()


@pytest.fixture(scope="module")
def seaweedfs_server(tmp_path_factory):
    weed = seaweedfs.find_weed() or pytest.skip("needs SeaweedFS; see docs/building.md")
    folder = tmp_path_factory.mktemp("seaweedfs")
    with seaweedfs.serve(weed, folder) as variables:
        yield variables
    shutil.rmtree(folder)


@pytest.fixture
def real(seaweedfs_server, server, lead_to):
    lead_to(seaweedfs_server)
    return seaweedfs_server


def keys_on(real, prefix):
    return re.findall("<Key>(.*?)<", seaweedfs.request(real, "GET", f"bench?prefix={prefix}"))


def in_s3(gpubench, model="retinanet", files=8, folder="s3://bench/data", **params):
    params = {"dataset__data_folder": folder, "reader__batch_size": 2, "train__epochs": 1} | params
    return Workload(gpubench, model, files, **params)


def generated(gpubench, *more, **params):
    workload = in_s3(gpubench, *more, **params)
    workload.datagen()
    return workload


def is_read(request):
    return request.is_read


def is_part(request):
    return "partNumber" in request.query


def is_completion(request):
    return request.command == "POST" and "uploadId" in request.query


def always(request):
    return True


def test_training_on_seaweedfs_is_valid_and_gives_an_ordinary_result(gpubench, real):
    workload = in_s3(
        gpubench, files=120, folder="S3://bench//a b+c&d=é%20/./", reader__batch_size=1
    )
    workload.params |= {"storage.storage_options.prefetch_window": 2, "reader.read_threads": 2}
    assert "Generated 120 of 120 files in s3://bench/a b+c&d=é%20: " in workload.datagen().stdout
    assert "Generated 0 of 120" in workload.datagen().stdout
    done = workload.run("-n 2 -s localhost,localhost", env=UNDER_MPI)
    assert f"is on {real['AWS_ENDPOINT_URL']}" in done.stderr and "Read 1.144 MiB" in done.stdout
    assert read_json("out/summary.json")["gpubench"]["valid"] is True
    case = stored_case()
    assert case["checked"] and case["counters"]["retries"]["value"] == 0
    again = gpubench.json(
        "run --iters 1 --case", case["id"].replace("hosts=2", "hosts=1"), code=None
    )
    assert again["results"][0]["status"] == "ok"


def test_large_objects_and_the_training_checkpoint_on_seaweedfs(gpubench, real):
    params = {"dataset__record_length": 17e6, "dataset__record_length_stdev": 0}
    params |= {"checkpoint__checkpoint_folder": "s3://bench/saved", "checkpoint__model_size": 9e6}
    workload = generated(gpubench, "unet3d", 2, "s3://bench/unet3d", train__epochs=5, **params)
    assert seaweedfs.request(real, "PUT", "bench/saved/model-5-1-0.pt", "weights") is not None
    assert "s3://bench/saved is on" in workload.run().stdout
    assert seaweedfs.request(real, "GET", "bench/saved/model-5-1-0.pt") == "weights"
    names = ["layer-0-5-1-0.pt", "model-5-1-0.1.pt", "model-5-1-0.pt"]
    assert keys_on(real, "saved") == [f"saved/{name}" for name in names]


def test_checkpoints_on_seaweedfs_leave_only_what_was_there(gpubench, real):
    seaweedfs.request(real, "PUT", "bench/ck/notes", "someone's")
    words = CHECKPOINT.replace("-n 1 --scale 2500", "-n 2 --scale 1250 -s localhost,localhost")
    assert "verified 85.77 MiB, by ranges" in gpubench(words, "-r", "out", env=UNDER_MPI).stdout
    assert stored_case()["checked"] and stored_case()["goal_met"]
    assert keys_on(real, "ck") == ["ck/notes"]
    assert "<Upload>" not in seaweedfs.request(real, "GET", "bench?uploads=")


def test_seaweedfs_refuses_a_wrong_key_and_a_missing_bucket(gpubench, real):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        done = in_s3(gpubench).datagen(code=2, env={name: "mistyped"})
        assert "the key is wrong" in done.stderr and "mistyped" not in done.stderr
    assert "no such bucket" in in_s3(gpubench, folder="s3://absent").datagen(code=2).stderr
    assert "absent" not in seaweedfs.request(real, "GET", "")
    with_line_ends = {name: f"{value}\r\n" for name, value in real.items() if "AWS" in name}
    in_s3(gpubench).datagen(env=with_line_ends)


@pytest.mark.parametrize(
    "model, params",
    [
        ("retinanet", {"dataset__num_subfolders_train": 5}),
        ("unet3d", {"dataset__record_length": 9e6, "dataset__num_files_train": 2}),
        ("resnet50", {"dataset__num_samples_per_file": 9, "dataset__record_length": 40000}),
    ],
)
def test_objects_are_the_folders_files_and_listings_are_paged(gpubench, server, model, params):
    server.page_size = 3
    workload = generated(gpubench, model, **params)
    generated(gpubench, model, folder="data", **params)
    files = {str(path): path.read_bytes() for path in Path("data").rglob("*") if path.is_file()}
    assert server.objects == files and not server.uploads
    del server.objects[str(data_files()[-1])]
    assert "Generated 1 of" in workload.datagen().stdout
    server.objects["data/train/"] = b""  # as a web console makes a folder
    workload.run()
    assert stored_case()["checked"]


@pytest.mark.parametrize(
    "model, spoil, cause",
    [
        ("retinanet", lambda data: data[:-1], "it is cut off"),
        ("unet3d", lambda data: b"", "it is cut off"),
        ("unet3d", lambda data: data[:999] + b"spoiled" + data[1006:], "it is corrupt"),
        ("cosmoflow", lambda data: data[:999] + b"spoiled" + data[1006:], "it is corrupt"),
    ],
)
def test_a_bad_object_is_named(gpubench, server, model, spoil, cause):
    workload = generated(gpubench, model)
    key = max(server.objects)
    server.objects[key] = spoil(server.objects[key])
    assert f"s3://bench/{key}: {cause}" in workload.run(code=2).stderr


def test_a_quick_case_that_reads_other_bytes_than_it_wrote_has_a_wrong_result(gpubench, server):
    def spoil(request):
        server.objects[request.key] = server.objects[request.key][:-1]
        request.reply(*request.perform())

    server.fail(is_read, spoil, 1)
    words = "run --benchmark retinanet --set folder=s3://bench/quick"
    (case,) = gpubench.json(words, code=1)["results"]
    assert case["reason_code"] == "wrong_result" and "other data than it took" in case["reason"]


def test_each_thread_keeps_its_window_in_flight(gpubench, server):
    params = {"reader__read_threads": 2, "storage__storage_options__prefetch_window": 6}
    workload = generated(gpubench, files=24, **params)
    all_there = threading.Barrier(12, timeout=20)

    def wait_for_the_others(request):
        all_there.wait()
        request.reply(*request.perform())

    server.fail(is_read, wait_for_the_others, 12)
    assert "with 0 retries" in workload.run().stdout
    reads = [entry["key"] for entry in server.log if entry["method"] == "GET" and entry["key"]]
    assert sorted(reads) == sorted(server.objects)


@pytest.mark.bulk
def test_large_reads_hold_little_memory(gpubench, server):
    # Through a small process, since a child's peak starts from its parent's.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"

    def peak_mib(scale):
        words = gpubench.command(CHECKPOINT.replace("2500", scale))
        output = subprocess.check_output([sys.executable, "-S", "-c", measure, *words], text=True)
        assert "Read back and verified" in output
        return int(output.split()[-1]) / 1024

    assert peak_mib("600") < peak_mib("1e6") + 32


def test_a_connection_serves_one_object_after_another(gpubench, server):
    params = {"reader__read_threads": 1, "storage__storage_options__prefetch_window": 1}
    workload = generated(gpubench, dataset__record_length=512**2, **params)
    server.connections.clear()
    workload.run()
    assert len(server.connections) == 1


def test_retries_are_counted_and_a_broken_read_goes_on_where_it_was(gpubench, server):
    server.fail(lambda request: request.command == "PUT", answer(500, "InternalError"), 2)
    workload = in_s3(gpubench, "cosmoflow", dataset__record_length=1e6)
    assert "with 2 retries" in workload.datagen().stdout

    def break_off_later(request):
        """Bytes that arrive together with the break are asked for again."""
        break_off(request)
        time.sleep(1)

    faults = [answer(503, "SlowDown"), answer(502, ""), answer(400, "RequestTimeout")]
    for fault in [*faults, break_off_later]:
        server.fail(is_read, fault, 1)
    assert "with 4 retries" in workload.run().stdout
    assert stored_case()["counters"]["retries"]["value"] == 4
    assert read_json("out/summary.json")["gpubench"]["retries"] == 4
    (resumed,) = [entry["Range"] for entry in server.log if "Range" in entry]
    assert int(re.match(r"bytes=(\d+)-", resumed)[1]) > 400000


def test_an_upload_outlasts_failed_parts_and_a_doubtful_completion(gpubench, server):
    server.fail(is_part, answer(500, "InternalError"), 1)
    server.fail(is_completion, answer(200, "InternalError"), 1)
    server.fail(is_completion, lose_response, 1)
    server.fail(is_read, break_off, 1)
    gpubench(CHECKPOINT, "-r", "out")
    assert stored_case()["checked"] and stored_case()["counters"]["retries"]["value"] >= 3
    assert not server.objects and not server.uploads


@pytest.mark.parametrize(
    "fault, code, attempts, cause",
    [
        (answer(500, "InternalError", "no disk"), 3, 2, "HTTP 500, InternalError: no disk"),
        (
            answer(301, "", headers={"x-amz-bucket-region": "eu-west-1"}),
            2,
            1,
            "REGION to eu-west-1",
        ),
        (answer(403, "RequestTimeTooSkewed"), 2, 1, "clock"),
        (answer(400, "ExpiredToken", f"{TOKEN} of {ACCESS_KEY}, {SECRET_KEY}"), 2, 1, "*** of ***"),
        (lambda request: request.reply(200, "<html>a login page"), 3, 1, "that of an S3 server?"),
        (stall, 3, 2, "it has stalled"),
    ],
)
def test_a_failure_is_named(gpubench, server, fault, code, attempts, cause):
    server.fail(always, fault)
    limits = {"AWS_MAX_ATTEMPTS": "2", "GPUBENCH_S3_TIMEOUT": "0.3" if fault is stall else "10"}
    for done in (
        in_s3(gpubench).datagen(code=code, env=limits),
        gpubench("run --suite storage --set folder=s3://bench", code=code, env=limits),
    ):
        assert cause in done.stderr and done.stderr.count("\n") == 1
        assert not any(secret in done.stderr for secret in (TOKEN, ACCESS_KEY, SECRET_KEY))
    assert len(server.log) == 2 * attempts


def test_a_secret_that_is_a_word_does_not_change_the_remedy(gpubench, server):
    server.fail(always, answer(403, "SignatureDoesNotMatch"))
    done = in_s3(gpubench).datagen(code=2, env={"AWS_SECRET_ACCESS_KEY": "wrong"})
    assert "the key is wrong" in done.stderr


def test_an_absent_dataset_names_the_command_that_makes_it(gpubench):
    assert "run 'gpubench storage datagen'" in in_s3(gpubench).run(code=2).stderr


def test_a_server_that_stalls_or_goes_away_ends_the_run(gpubench, server):
    workload = generated(gpubench)
    server.fail(is_read, stall)
    assert "it has stalled" in workload.run(code=3, env={"GPUBENCH_S3_TIMEOUT": "0.3"}).stderr
    server.faults.clear()
    server.fail(is_read, lambda request: server.go_away(), 1)
    assert "it cannot be reached" in workload.run(code=3, env={"AWS_MAX_ATTEMPTS": "4"}).stderr
    assert not list(Path("out").iterdir())


def test_a_server_that_ignores_ranges_is_refused(gpubench, server):
    server.fail(is_read, lambda request: request.reply(200, server.objects[request.key]))
    assert "other bytes than the range" in gpubench(CHECKPOINT, code=3).stderr


def test_a_failed_upload_is_aborted_and_others_uploads_stay(gpubench, server):
    server.uploads["someone's"] = {}
    server.fail(is_part, answer(400, "EntityTooLarge"))
    assert "EntityTooLarge" in gpubench(CHECKPOINT, code=3).stderr
    in_s3(gpubench, files=2, dataset__record_length=9e6).datagen(code=3)
    assert list(server.uploads) == ["someone's"] and not server.objects


def test_an_upload_whose_id_was_lost_is_aborted(gpubench, server):
    def lose_id(request):
        request.perform()
        server.uploads[f"id/0+{request.key}.other="] = {}
        answer(500, "InternalError")(request)

    server.fail(lambda request: request.command == "POST", lose_id, 1)
    gpubench(CHECKPOINT)
    assert [upload.endswith(".other=") for upload in server.uploads] == [True]


def test_a_lost_id_does_not_abort_another_writers_upload_of_that_key(gpubench, server):
    others = []

    def lose_id(request):
        request.perform()
        others.append(f"id/0+{request.key}=")
        server.uploads[others[0]] = {'"part1"': b"someone's"}
        answer(500, "InternalError")(request)

    server.fail(lambda request: request.command == "POST", lose_id, 1)
    generated(gpubench, files=2, dataset__record_length=9e6)
    assert server.uploads[others[0]] == {'"part1"': b"someone's"} and len(server.objects) == 2


def test_a_probe_that_cannot_be_deleted_is_named(gpubench, server):
    server.fail(lambda request: request.command == "DELETE", answer(403, "AccessDenied"))
    message = gpubench(CHECKPOINT, code=2).stderr
    [key] = server.objects
    assert key in message and "DELETE: HTTP 403" in message and "object is left" in message


def test_what_cannot_be_removed_is_named(gpubench, server):
    refusal = answer(403, "AccessDenied")
    server.fail(lambda request: request.command == "DELETE" and ".pt" in request.key, refusal)
    done = gpubench(CHECKPOINT.replace("2500", "1e6"), code=3)
    assert "[METRIC]" in done.stdout and "may be left, such as s3://bench/ck/gpu" in done.stderr


@pytest.mark.parametrize(
    "words, ending",
    [
        (CHECKPOINT, signal.SIGKILL),
        (CHECKPOINT.replace("-n 1", "-n 2 -s localhost,localhost").replace("2500", "1250"), 2),
        ("run --benchmark retinanet --set folder=s3://bench/quick", signal.SIGINT),
    ],
)
def test_a_stopped_run_leaves_nothing_and_shows_no_secret(gpubench, server, words, ending):
    is_stalled = threading.Event()
    server.fail(
        lambda request: is_part(request) or request.key.endswith("/5.jpeg") and request.body,
        lambda request: (is_stalled.set(), stall(request)),
    )
    with subprocess.Popen(gpubench.command(words), env=os.environ | UNDER_MPI) as process:
        assert is_stalled.wait(30) and server.objects
        ours = processes_with(server.variables["AWS_ENDPOINT_URL"])
        lines = [Path(f"/proc/{number}/cmdline").read_text() for number in ours]
        process.send_signal(ending)
        process.wait(20)
    assert len(lines) >= 2
    assert not any(secret in line for line in lines for secret in (TOKEN, ACCESS_KEY, SECRET_KEY))
    wait_until(lambda: not server.objects and not server.uploads)


def test_an_object_that_is_stored_just_after_ctrl_c_is_removed_too(gpubench, server):
    is_sent, is_interrupted, is_stored = (threading.Event() for _ in range(3))

    def store_late(request):
        is_sent.set()
        is_interrupted.wait(30)
        time.sleep(0.5)
        lose_response(request)
        is_stored.set()

    server.fail(lambda request: request.key.endswith("/5.jpeg") and request.body, store_late)
    words = "run --benchmark retinanet --set folder=s3://bench/quick"
    with subprocess.Popen(gpubench.command(words)) as process:
        assert is_sent.wait(30)
        process.send_signal(signal.SIGINT)
        is_interrupted.set()
    assert is_stored.wait(30)
    wait_until(lambda: not server.objects)


def test_no_file_or_message_holds_a_secret(gpubench, server):
    workload = generated(gpubench, "unet3d")
    zipfile.ZipFile(io.BytesIO(server.objects["data/train/img_0_of_8.npz"])).read("x.npy")
    runs = [workload.run(), gpubench(CHECKPOINT.replace("2500", "1e6"), "-r", "checkpoints")]
    text = "".join(done.stdout + done.stderr for done in runs)
    text += "".join(path.read_text() for path in Path().rglob("*") if path.is_file())
    assert not any(secret in text for secret in (TOKEN, ACCESS_KEY, SECRET_KEY))
    assert all(entry["x-amz-security-token"] == TOKEN for entry in server.log)
    assert all(";x-amz-security-token" in entry["Authorization"] for entry in server.log)


@pytest.mark.parametrize("name, trusted", [("IP:127.0.0.1", True), ("DNS:other.invalid", False)])
def test_certificates_are_verified(gpubench, lead_to, name, trusted):
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    words += f" -addext subjectAltName={name} -keyout key.pem -out public.pem"
    subprocess.run(words.split(), check=True, capture_output=True)
    Path("both.pem").write_text(Path("key.pem").read_text() + Path("public.pem").read_text())
    server = ScriptedS3("both.pem")
    lead_to(server.variables)
    assert "its certificate cannot be verified" in in_s3(gpubench).datagen(code=3).stderr
    assert not server.log
    in_s3(gpubench).datagen(code=0 if trusted else 3, env={"AWS_CA_BUNDLE": "public.pem"})
    assert len(server.objects) == (8 if trusted else 0)
    server.go_away()


@pytest.mark.parametrize(
    "folder, variables, cause",
    [
        ("s3://", {}, "write s3://bucket/prefix"),
        ("s3://user:hunter2@bench/data", {}, "write s3://bucket/prefix"),
        ("s3://bench/a/../b", {}, "'..'"),
        ("s3:/bench/data", {}, "begins with 's3:/'"),
        ("s3:bench", {}, "begins with 's3:'"),
        ("s3//bench/data", {}, "begins with 's3//'"),
        ("gs://bench/data", {}, "begins with 'gs://'"),
        ("s3://bench", {"AWS_SECRET_ACCESS_KEY": " "}, "needs AWS_ACCESS_KEY_ID and AWS_SECRET"),
        ("s3://bench", {"AWS_SESSION_TOKEN": "hunter2\nHost: a"}, "control character"),
        ("s3://bench", {"AWS_ENDPOINT_URL_S3": "http://a:hunter2@{}"}, "with no key in it"),
        ("s3://bench", {"AWS_ENDPOINT_URL_S3": "{}"}, "must be https://"),
        ("s3://bench", {"AWS_REGION": "US East"}, "a region's name"),
        ("s3://bench", {"AWS_MAX_ATTEMPTS": "0"}, "AWS_MAX_ATTEMPTS"),
    ],
)
def test_a_bad_location_or_variable_is_refused_at_once(gpubench, server, folder, variables, cause):
    address = f"127.0.0.1:{server.server_port}"
    env = {name: value.format(address) for name, value in variables.items()}
    for done in (
        in_s3(gpubench, folder=folder).datagen(code=2, env=env),
        gpubench("run --suite storage --set", f"folder={folder}", code=2, env=env),
    ):
        assert cause in done.stderr and "hunter2" not in done.stderr
    assert not server.log and not list(Path().iterdir())


@pytest.mark.parametrize(
    "spellings, folder",
    [("S3://bench/p/,s3://bench//p/.,s3://bench/p", "s3://bench/p"), ("./,.//,.", "."), ("/", "/")],
)
def test_the_spellings_of_a_folder_are_one_case(gpubench, spellings, folder):
    ids = gpubench(f"run --dry-run --benchmark checkpoint,unet3d --set folder={spellings}").stdout
    assert re.findall("folder=(.*?),", ids) == [folder] * 2


def test_a_folder_under_a_root_in_s3_cannot_lie_on_this_host(gpubench, tmp_path):
    workload = in_s3(gpubench, folder=tmp_path / "data", storage__storage_root="s3://bench")
    assert "must be relative" in workload.datagen(code=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_settings_show_no_key(gpubench):
    words = "storage configview -w retinanet -g b200 -p dataset.data_folder=s3://a:hunter2@bench"
    done = gpubench(words, code=2)
    assert "hunter2" not in done.stdout + done.stderr


def test_a_report_does_not_mix_s3_and_a_folder(gpubench):
    require_a_disk()
    for name, folder, runs in (("s3", "s3://bench/data", 1), ("disk", "data", 5)):
        generated(gpubench, folder=folder).run(f"-n 1 --direct --runs {runs}", folder=name)
    Path("s3/run-1").rename("disk/run-0")
    assert "differ in storage" in gpubench("storage reportgen -r disk", code=2).stderr


def test_results_stay_on_this_host(gpubench):
    assert "begins with 's3:/'" in in_s3(gpubench).run(folder="s3:/bench/out", code=2).stderr
    assert "--results-dir must be" in in_s3(gpubench).run(folder="s3://bench/out", code=2).stderr
