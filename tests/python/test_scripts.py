"""`gpubench run`, `list` and `bisect` with a script."""

import json
import re
import shlex
import subprocess
import sys
import venv
from pathlib import Path

import gpubench as gb
import numpy as np
import pytest
from conftest import QUICK, ROOT, by_benchmark, commit, gpubench, line_of, run_script, write_script

DOUBLE = """
    from kernel import double

    @gb.benchmark(n=[100, 200])
    def scale(c, n):
        x = c.input(lambda: np.random.randn(n))
        c.counter("first", x[0])
        c.expect(lambda x: 2 * x)
        c.measure(double, x)
"""

AXES = """
    @gb.benchmark(
        suite="mine", rows=[2, 1000], scale=0.5, dtype=[np.float32, np.float16], fused=[True],
        tile=[(8, 4)], variant={"quick": min, "safe": max},
        sweeps={"wide": {"rows": [3, 4], "fused": False}, "two": [{"rows": 5}, {"rows": 6}]},
        only_if=lambda rows, dtype: rows < 5 or dtype is np.float32,
        host_limit={"rows": 64}, implied={"tile": (8, 4)}, revision=3,
    )
    def everything(c, rows, dtype, **others):
        "Has each kind of axis."
        c.note(repr((rows, dtype.__name__, *others.values(), c.value("cache"))))
        c.measure(int)
"""


def write_kernel(sleep_s=0, folder="."):
    text = f"import time\ndef double(x):\n    time.sleep({sleep_s})\n    return 2 * x\n"
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "kernel.py").write_text(text)


@pytest.fixture
def script():
    write_kernel()
    write_script(DOUBLE)


def test_a_result_says_what_was_run(script):
    head = commit("first")
    results = run_script()
    context, [case, _] = results["context"], results["results"]
    assert case["id"] == "bench/scale[n=100,cache=cold]" and case["checked"]
    assert case["counters"]["host_time"]["value"] > 0
    assert context["script"] == "bench.py" and context["versions"]["project_commit"] == head
    assert context["versions"]["numpy"] == np.__version__ and "torch" not in context["versions"]
    assert sys.version.startswith(context["versions"]["python"])
    jsonschema = pytest.importorskip("jsonschema")
    jsonschema.validate(results, json.loads((ROOT / "docs/results.schema.json").read_text()))


def test_the_seed_decides_the_inputs(script):
    def firsts(words):
        return [case["counters"]["first"]["value"] for case in run_script(words)["results"]]

    both = firsts("")
    assert firsts("--set n=200 --in-process") == both[1:] != firsts("--set n=200 --seed 1")


def test_axes_have_names_and_the_body_gets_their_values():
    write_script(AXES)
    cases = run_script()["results"]
    first = cases[0]
    assert first["id"] == (
        "mine/everything[rows=2,scale=0.5,dtype=float32,fused=true,tile=8x4,variant=quick,cache=cold]"
    )
    assert first["notes"] == [repr((2, "float32", 0.5, True, (8, 4), min, "cold"))]
    assert first["revision"] == 3 and first["implied_params"] == {"tile": "8x4"}
    assert first["rivalry"] == {"axis": "variant", "reference": "safe"}
    shapes = {(case["params"]["rows"], case["params"]["dtype"]) for case in cases}
    assert shapes == {(2, "float32"), (2, "float16"), (64, "float32")}

    swept = run_script("--sweep wide,two --set dtype=FLOAT32 --set variant=safe --dry-run")
    points = [(case["params"]["rows"], case["params"]["fused"]) for case in swept["results"]]
    assert points == [(3, "false"), (4, "false"), (5, "true"), (6, "true")]


def test_list_shows_the_script_alone_and_keeps_its_prints_off_standard_output():
    write_script(AXES + "    import os; print('loud'); os.system('echo louder')\n")
    done = gpubench("list bench.py")
    assert done.stdout.startswith("mine/everything: Has each kind of axis.")
    assert "--sweep wide" in done.stdout and done.stderr == "loud\nlouder\n"
    [suite] = json.loads(gpubench("list bench.py --json -").stdout)["suites"]
    assert suite["name"] == "mine" and len(run_script("--in-process")["results"]) == 6


def test_the_rest_of_the_case(tmp_path):
    write_script("""
        import time

        @gb.benchmark(n=[1, 2])
        def reports(c):
            c.counter("memo", c.memo("key", lambda: c.value("n")), "B", "lower")
            c.work(read=1e3, written=np.int64(24), flops=2)
            c.warn("careful")
            c.measure_blocking(lambda *, seconds: time.sleep(seconds), seconds=0.001)
            c.goal(c.call_time().best_us < 1000)

        @gb.benchmark
        def fastest(c):
            x = c.input(np.arange(100.0))
            c.expect(lambda x: 2 * x)
            slow = lambda x: (time.sleep(0.02), x + x)[1]
            c.measure_fastest({"slow": slow, "fast": lambda x: 2 * x}, x)

        @gb.benchmark
        def state(c):
            x, total = c.input(lambda: np.random.randn(100)), c.scratch(np.empty(100))
            c.before_check(lambda: total.fill(0))
            c.expect(lambda x: x)
            c.measure(lambda x, total: total.__iadd__(x) + 0, x, total)

        @gb.benchmark(why=["asked", "reserve", "allocation"])
        def skips(c, why):
            if why == "asked":
                c.skip("not today")
            c.reserve(1 << 60) if why == "reserve" else np.empty(1 << 60, "u1")

        @gb.benchmark(needs_gpu=True)
        def unfit(c):
            pass
    """)
    fastest, _, second, *skips, state, unfit = run_script(code=1)["results"]
    assert fastest["method"]["candidate"] == "fast" and fastest["checked"] and state["checked"]
    assert second["counters"]["memo"] == {"value": 1, "unit": "B", "better": "lower"}
    assert second["traffic_bytes"] == 1024 and "careful" in second["warnings"]
    assert second["goal_met"] is False
    codes = [case["reason_code"] for case in [*skips, unfit]]
    assert codes == ["skipped_by_benchmark", "out_of_memory", "out_of_memory", "needs_gpu"]


def test_an_exception_a_crash_and_a_hang_fail_their_cases_alone():
    write_script("""
        import ctypes, sys, time

        def divide():
            return 1 / 0

        def crash():
            ctypes.string_at(0)

        def hang():
            time.sleep(1000)

        @gb.benchmark(call=[divide, crash, hang, sys.exit, input, int])
        def trouble(c, call):
            c.measure(call)
    """)
    done = gpubench(f"run bench.py --device host {QUICK} --case-timeout 3 --json out.json", code=1)
    rows = gb.load("out.json")
    codes = [row["reason_code"] for row in rows]
    assert codes == ["exception", "crash", "timeout", "exception", "exception", None]
    cause = (
        "ZeroDivisionError: division by zero (at bench.py, line 5, called from bench.py, line 15)"
    )
    assert rows[0]["reason"].startswith(cause)
    assert "while making the first calls" in rows[1]["reason"]
    for name, text in [("divide", "1 / 0"), ("crash", "string_at"), ("hang", "sleep(1000)")]:
        assert re.search(f'bench.py", line {line_of(text, "bench.py")},? in {name}', done.stderr)

    again = shlex.split(rows[0]["reason"].split("rerun with: gpubench ")[1])
    assert cause in gpubench("", *again, code=1).stdout


def test_only_the_import_and_compilers_may_be_silent_for_long():
    write_script("""
        import functools, subprocess, time

        @functools.cache
        def compile_and_stall():
            for _ in range(3):  # the first may be a compiler, and the others are retries
                subprocess.run(["sleep", "0.6"])
                time.sleep(0.3)

        @gb.benchmark
        def slow_at_first(c):
            c.expect(lambda: 1.0)
            c.measure(lambda: compile_and_stall() or 1.0)
    """)
    command = "import sys; from gpubench._script import main; main()"
    spec = run_script("--dry-run")["results"][0]
    request = {"verb": "run", "devices": [{"backend": "host"}], "blank": spec}
    request["settings"] = {"mode": "check_only"}
    replies = subprocess.check_output(
        [sys.executable, "-c", command, "bench.py", "bench.py", "", "gpubench", "worker"],
        input=f"@gpubench {json.dumps(request)}\n",
        text=True,
    )
    *steps, last = [json.loads(line).get("progress") for line in replies.split("@gpubench")[1:]]
    details = [step.get("detail") for step in steps]
    assert last is None and details[details.index("compiling") + 1] == "making the first calls"
    assert "computing the reference" in details
    may_compile = {step["detail"] for step in steps if step.get("may_compile")}
    assert may_compile == {"importing the script", "compiling"}
    # Neither the compiler's start nor its end begins the driver's count anew.
    same_step = [step["detail"] for step in steps if step.get("is_same_step")]
    assert same_step == ["compiling", "making the first calls"]


def test_jax_makes_its_arrays_on_the_device_of_the_case():
    pytest.importorskip("jax")
    write_script("""
        import jax

        jax.config.update("jax_default_device", jax.devices("cpu")[1])  # as a GPU would be

        @gb.benchmark
        def ones(c):
            c.note(str(c.input(lambda: jax.numpy.ones(9)).device.id))
            c.measure(int)
    """)
    [case] = run_script(env={"XLA_FLAGS": "--xla_force_host_platform_device_count=2"})["results"]
    assert case["notes"] == ["0"]


@pytest.mark.parametrize("dies_of_the_signal", [True, False])
def test_a_timeout_ends_the_processes_that_a_body_started(dies_of_the_signal):
    write_script(f"""
        import signal, subprocess

        @gb.benchmark
        def stuck(c):
            if not {dies_of_the_signal}:
                signal.signal(signal.SIGUSR1, signal.SIG_IGN)
            subprocess.run(["sh", "-c", "touch began; (sleep 20; touch outlived); true"])
    """)
    # They share gpubench's standard error, so this waits for their end too.
    gpubench("run bench.py --device host --case-timeout 2", code=1)
    assert Path("began").exists() and not Path("outlived").exists()


def test_a_compiler_that_hangs_is_not_tried_again():
    write_script("""
        import subprocess

        @gb.benchmark
        def stuck(c):
            c.expect(lambda x: x)
            x = c.input(np.arange(9.0))
            c.measure(lambda x: (print("starts"), subprocess.run(["sleep", "5"])), x)
    """)
    done = gpubench(f"run bench.py --device host {QUICK} --case-timeout 1.5", code=1)
    assert "still compiling" in done.stdout and done.stderr.count("starts\n") == 1


@pytest.mark.parametrize("command", ["run", "list"])
@pytest.mark.parametrize(
    "text, message",
    [
        ("\ndef f(:\n", r"SyntaxError: .* \(at bench.py, line 2\)"),
        ("import absent_module\n", r"No module named 'absent_module' \(at bench.py, line 2\)"),
        ("x = 1\n", "bench.py has no benchmark"),
        ("raise SystemExit(0)\n", r"SystemExit: 0 \(at bench.py, line 2\)"),
        ("@gb.benchmark(n=[1])\ndef f(c, m): pass\n", r"axes \(n, cache\).*'m'.*line [23]"),
        ("@gb.benchmark(n=[])\ndef f(c): pass\n", "the axis 'n' has no values.*line [23]"),
        ("@gb.benchmark(f=[lambda: 1])\ndef f(c): pass\n", "has no name; give the axis as a dict"),
        ("@gb.benchmark(n=1, sweeps={'s': {'m': 2}})\ndef f(c): pass\n", "names the axis 'm'"),
        ("@gb.benchmark(status=1)\ndef f(c): pass\n", "bench/f is declared wrongly"),
    ],
)
def test_a_bad_script_is_named_with_its_line_and_loses_no_results(command, text, message):
    write_script(text)
    Path("out.json").write_text("earlier")
    assert re.search(message, gpubench(command, "bench.py", "--json", "out.json", code=2).stderr)
    assert Path("out.json").read_text() == "earlier"


def test_a_misused_case_is_named_with_its_line():
    mistakes = {
        "c.input(lambda: [1, 2])": "the input is a list; it must be a dense tensor",
        "c.measure(np.ones(3))": "takes the function and its arguments",
        "c.expect(np.ones(3), np.ones(3))": "needs a tensor that input(), output() or in_place()",
        "c.measure(int); c.measure(int)": "measures twice",
        "c.measure(int); c.expect(int)": "comes after measure()",
        "c.work(read=-1)": "-1 is negative",
        "c.value('m')": "there is no axis 'm'",
    }
    write_script("".join(f"@gb.benchmark\ndef f{i}(c): {m}\n" for i, m in enumerate(mistakes)))
    cases = by_benchmark(run_script("--in-process", code=1))
    for i, message in enumerate(mistakes.values()):
        assert message in cases[f"f{i}"]["reason"]
        assert f"bench.py, line {3 + 2 * i})" in cases[f"f{i}"]["reason"]


@pytest.mark.parametrize(
    "words, message",
    [
        ("run absent.py", "cannot read absent.py"),
        ("run bench.py --python ./absent", "name a Python interpreter"),
        ("run bench.py --against absent.py --device host", "cannot read absent.py"),
        ("run --suite device --python python3", "--python requires FILE.py"),
        ("run bench.py --json bench.py", "is source code"),
        ("run bench.py --csv ./bench.py", "is source code"),
        ("list bench.py --json bench.py", "is source code"),
        ("list --json bench.py", "is source code"),
        ("run bench.py --benchmark scael", "did you mean 'scale'"),
        ("run bench", "'bench' belongs to no flag"),
    ],
)
def test_a_wrong_command_is_named_and_leaves_the_script(script, words, message):
    before = Path("bench.py").read_text()
    assert message in gpubench(words, code=2).stderr
    assert Path("bench.py").read_text() == before


def test_a_script_as_windows_saves_it_in_another_folder():
    write_kernel(folder="a b")
    write_script(DOUBLE + "    if __name__ == '__main__': 1 / 0\n", "a b/My Bench.PY")
    path = Path("a b/My Bench.PY")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    Path("a b/numpy").mkdir()  # as in a folder of checkouts
    Path("json.py").write_text("1 / 0")  # the working folder is not searched for modules
    assert {(c["suite"], c["checked"]) for c in run_script(script=path)["results"]} == {
        ("My_Bench", True)
    }


@pytest.mark.parametrize("mode", ["--check-only", "--no-check", "--profile"])
def test_the_modes(script, mode):
    case = run_script(mode)["results"][0]
    assert case["status"] == "ok"
    assert ("time_us" in case) == (mode == "--no-check") != bool(case.get("checked"))


@pytest.mark.parametrize(
    "statement", ["import package", "import importlib; importlib.import_module('package')"]
)
def test_a_module_that_is_imported_late_and_indirectly_is_part_of_the_code(statement):
    Path("package").mkdir()
    Path("package/__init__.py").write_text("from . import inner\n")
    Path("package/inner.py").write_text("import kernel\n")
    write_script(DOUBLE.replace("from kernel import double", f"def later(): {statement}"))
    builds = set()
    for sleep_s in (0, 0.001):
        write_kernel(sleep_s)
        plan = gpubench("run bench.py --device host --dry-run --json -").stdout
        builds.add(json.loads(plan)["context"]["build"])
    assert len(builds) == 2


def test_resume_keeps_finished_cases_unless_the_code_has_changed():
    write_kernel()
    write_script(
        DOUBLE.replace("from kernel import double", "").replace(
            "c.measure(", "import kernel; c.measure(kernel."
        )
    )
    words = f"run bench.py --device host {QUICK} --json out.json"
    gpubench(words)
    results = json.loads(Path("out.json").read_text())
    del results["results"][1]
    unfinished = json.dumps(results | {"complete": False})
    Path("out.json").write_text(unfinished)
    assert "has 1 of its 2 cases" in gpubench(words, "--resume").stderr
    assert len(gb.load("out.json")) == 2

    Path("out.json").write_text(unfinished)
    write_kernel(0.001)
    assert "another version of bench.py" in gpubench(words, "--resume", code=2).stderr


@pytest.mark.parametrize("mode", ["", "--in-process"])
def test_ctrl_c_saves_the_finished_cases(mode):
    write_script("""
        import os, signal, time

        def interrupt():
            if not sent:
                sent.append(os.killpg(0, signal.SIGINT))  # its own session
            time.sleep(0.1)

        sent = []

        @gb.benchmark(n=[1, 2, 3])
        def press(c, n):
            try:
                c.measure(interrupt if n == 2 else int)
            except BaseException:
                pass
    """)
    words = f"run bench.py --device host {QUICK} --json out.json {mode}"
    gpubench(words, code=130, start_new_session=True)
    assert [row["n"] for row in gb.load("out.json")] == [1]


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.Popen(['sh', '-c', 'sleep 20; touch outlived'])",
        "os.posix_spawnp('sh', ['sh', '-c', 'sleep 20; touch outlived'], os.environ)",
        "os.fork() or (time.sleep(20), open('outlived', 'w'), os._exit(0))",
    ],
)
def test_ctrl_c_ends_a_process_that_a_body_started(start):
    write_script(f"""
        import os, signal, subprocess, time

        @gb.benchmark
        def press(c):
            {start}
            time.sleep(0.5)
            os.killpg(0, signal.SIGINT)  # its own session
            time.sleep(20)
    """)
    # The process shares gpubench's standard error, so this waits for its end too.
    gpubench("run bench.py --device host", code=130, start_new_session=True)
    assert not Path("outlived").exists()


def verdicts(words, code):
    done = gpubench(
        f"run bench.py --device host {QUICK} --set n=9 --format json {words}", code=code
    )
    return [case["verdict"] for case in json.loads(done.stdout)["cases"]]


def test_a_baseline_gates_it(script):
    gpubench(f"run bench.py --device host {QUICK} --set n=9 --json base.json")
    write_kernel(0.02)
    assert verdicts("--baseline base.json", code=1) == ["slower"]


def test_it_runs_against_a_script_of_another_name(script):
    write_kernel(0, "old")
    write_kernel(0.02)
    write_script(DOUBLE, "old/earlier.py")
    assert verdicts("--against old/earlier.py --against-json old.json", code=1) == ["slower"]
    assert json.loads(Path("old.json").read_text())["context"]["script"] == "old/earlier.py"


@pytest.mark.parametrize(("folder", "imported_from"), [("lib", "lib"), ("src", "installed")])
def test_another_checkout_imports_its_own_kernels(monkeypatch, folder, imported_from):
    for top, sleep_s in ((Path(), 0.02), (Path("build/base"), 0)):
        (top / ".git").mkdir(parents=True)
        write_kernel(sleep_s, top / folder)
        write_script(DOUBLE, top / "bench.py")
    write_kernel(0.02, "installed")
    Path("installed/mine.dist-info").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(Path(imported_from).resolve()))
    assert verdicts("--against build/base/bench.py", code=1) == ["slower"]


@pytest.mark.parametrize("installed_sleep_s", [0, 0.02], ids=["from_base", "from_new"])
@pytest.mark.parametrize("folder", ["src", "python/kernels"])
def test_neither_checkout_imports_an_installed_copy(monkeypatch, folder, installed_sleep_s):
    for top, sleep_s in ((Path(), 0.02), (Path("build/base"), 0)):
        (top / folder).mkdir(parents=True)
        write_kernel(sleep_s, top / folder)
        write_script(DOUBLE, top / "bench.py")
        (top / "backends").mkdir()
        (top / "backends/numpy.py").write_text("1 / 0")  # not the package of that name
        for words in (["init", "--quiet"], ["add", folder, "backends"]):
            subprocess.run(["git", "-C", top, *words], check=True)
    write_kernel(installed_sleep_s, "installed")
    record = Path("installed/mine-1.dist-info")
    record.mkdir()
    (record / "RECORD").write_text("kernel.py,,\nnumpy/__init__.py,,\n")
    (record / "direct_url.json").write_text('{"url": "file:///mine", "dir_info": {}}')
    monkeypatch.setenv("PYTHONPATH", str(Path("installed").resolve()))
    assert verdicts("--against build/base/bench.py", code=1) == ["slower"]


def test_it_runs_against_another_environment(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    write_script(DOUBLE)
    for name, sleep_s in [("fast", 0), ("slow", 0.02)]:
        venv.create(name, symlinks=True)
        [packages] = Path(name).glob("lib/python*/site-packages")
        if name == "fast":
            assert (
                "cannot import gpubench" in gpubench("list bench.py --python fast", code=1).stderr
            )
        (packages / "outer.pth").write_text("\n".join(sys.path))
        write_kernel(sleep_s, packages)
    assert verdicts("--python slow --against fast/bin/python", code=1) == ["slower"]


@pytest.mark.parametrize("folder", ["sub", "src"])
def test_bisect_finds_the_commit_that_changed_a_module(folder):
    Path("sub").mkdir()
    Path("src").mkdir()
    installed = {"PYTHONPATH": str(Path("src").resolve())}
    Path("sub/bench.py").write_text(
        "import gpubench, kernel\n"
        "@gpubench.benchmark\n"
        "def costly(c): c.counter('cost', kernel.COST, 'B', 'lower'); c.measure(int)\n"
    )
    commits = []
    for cost in (1, 1, 20, 20):
        Path(folder, "kernel.py").write_text(f"COST = {cost}")
        commits.append(commit("change"))
    words = f"bisect bench.py --good {commits[0]} --bad HEAD --device host --metric cost {QUICK}"
    found = gpubench(words, cwd="sub", env=installed).stdout
    assert found.startswith(f"{commits[2]} is the first bad commit")
