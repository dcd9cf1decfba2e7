"""Kernel facts and --explain: in compare, in reports, and on a GPU."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from browser import ask_page, needs_chromium
from result_samples import AWKWARD, H100, case, compared, write

SCALE = "void mine::(anonymous namespace)::scale<float, 4>(float const*, float*)"


def kernel(name=SCALE, **facts):
    return {
        "name": name,
        "launches": 1,
        "grid": [4096, 1, 1],
        "block": [256, 1, 1],
        "registers": 32,
        "shared_bytes": 0,
        "spill_bytes": 0,
        "occupancy_percent": 100,
        **facts,
    }


def counters(unit, **values):
    return {name: {"value": value, "unit": unit} for name, value in values.items()}


def explained(name=SCALE, sentence="It is bound by DRAM."):
    figures = counters("%", dram_busy=89.5) | counters("B", dram_read=2**29)
    return case(
        kernels=[kernel(name, counters=figures, explanation=sentence)],
        counters=figures | counters("B", declared_read=2**28),
        ncu_command="ncu gpubench run",
    )


def changes(gpubench, base, new, median=120):
    write("base.json", [case(kernels=base)])
    write("new.json", [case(median=median, kernels=new)])
    (judged,) = compared(gpubench, "base.json new.json", code=int(median > 100))["cases"]
    return [tuple(change.values()) for change in judged.get("kernel_changes", [])]


def test_a_slower_case_says_which_facts_changed(gpubench):
    spilling = kernel(SCALE.replace("4", "8"), spill_bytes=344, grid=[2048, 2, 1])
    assert changes(gpubench, [kernel(), kernel("old()")], [kernel("memset"), spilling])[-3:] == [
        ("scale", "grid", "4096", "2048×2"),
        ("scale", "spill_bytes", "0", "344"),
        ("old", "launches", "1", "0"),
    ]
    for style in ("table", "markdown", "junit"):
        text = gpubench(f"compare base.json new.json --format {style}", code=1).stdout
        assert "kernel scale: grid 4096 → 2048×2, spill_bytes 0 → 344" in text.replace("\\", "")
        assert "kernel memset: launches 0 → 1" in text


def test_facts_that_did_not_change_or_do_not_matter_are_not_shown(gpubench):
    two = [kernel(), kernel(SCALE.replace("4", "8"), registers=64)]
    assert changes(gpubench, two, two[::-1]) == []
    assert changes(gpubench, [], two) == []
    assert changes(gpubench, [{"name": SCALE, "launches": 1, "mean_us": 3}], [kernel()]) == []
    assert changes(gpubench, [kernel()], [kernel(registers=64)], median=100) == []


def test_the_report_repeats_the_explanation(gpubench):
    write("a.json", [explained()], settings={"explain": "true"})
    text = gpubench("report a.json").stdout
    assert "  the call: dram_read 512 MiB (declared 256 MiB)\n" in text
    assert "  scale: It is bound by DRAM.\n    launches 1, grid 4096, block 256, registers" in text
    assert "    dram_busy 89.5%, dram_read 512 MiB\n  ncu gpubench run\n" in text
    assert text.count("dram_busy") == 1
    assert "- scale: It is bound by DRAM." in gpubench("report a.json --markdown -").stdout
    write("plain.json", [case(kernels=[kernel()])])
    assert "scale" not in gpubench("report plain.json").stdout


def test_on_the_host_the_time_remains_and_one_line_says_why(fixtures):
    words = "run --benchmark counted --device host --iters 6 --eviction-bytes 1MiB"
    text = fixtures(f"{words} --cache both --explain --json a.json").stdout
    assert text.count("no hardware counters: the case runs on the host") == 1
    assert all("time_us" in result for result in json.loads(Path("a.json").read_text())["results"])
    assert "explain" not in fixtures.json(words)["context"]["settings"]
    assert "--explain" in fixtures(f"{words} --explain --check-only", code=2).stderr


WORKER = """
import json, os, sys
CASE = {"id": "s/b[]", "suite": "s", "benchmark": "b", "params": {}, "backend": "cuda"}
def send(reply):
    print("@gpubench " + json.dumps(reply), flush=True)
for line in sys.stdin:
    request = json.loads(line.removeprefix("@gpubench "))
    if request["verb"] == "run" and request["settings"].get("explain"):
        send({"progress": {"phase": "reading counters"}})
        os._exit(9)
    devices = [{"backend": "cuda", "name": "scripted", "index": 0}]
    timed = CASE | {"status": "ok", "time_us": {"median": 5}}
    send({"context": {"devices": devices}, "cases": [timed]})
"""


def test_a_call_that_dies_under_the_profiler_is_timed_without_it(gpubench):
    Path("python").write_text(f"#!{sys.executable}{WORKER}")
    Path("python").chmod(0o755)
    Path("a b.py").touch()
    (result,) = gpubench.json("run 'a b.py' --python ./python --explain --energy")["results"]
    assert result["time_us"]["median"] == 5
    (warning,) = result["warnings"]
    assert "fails under the profiler" in warning and "while reading counters" in warning
    assert result["ncu_command"].endswith(
        " gpubench run 'a b.py' --case 's/b[]' --seed 42 --profile"
    )
    assert "--clock-control none" in result["ncu_command"]


def computing(n, flops_per_byte, tflop_per_s, **more):
    rates = {"tflop_per_s": tflop_per_s, "ceiling_percent": 50}
    return case(n, flops=flops_per_byte * 1000, traffic_bytes=1000, rates=rates, **more)


@needs_chromium
def test_the_page_has_a_roofline_and_each_kernels_figures(gpubench):
    ceilings = {"copy_gb_per_s": 1900, "read_gb_per_s": 2000, "f32_tflop_per_s": 60}
    devices = [{"name": H100, "ceilings": ceilings | {"bf16_tflop_per_s": 800}}]
    moved = counters("B", dram_read=9000, dram_written=1000)
    markup = AWKWARD[3]
    cases = [explained(markup, markup), computing(2, 300, 60, counters=moved), computing(3, 1, 2)]
    write("a.json", cases, devices=devices)
    write("no_ceilings.json", [computing(1, 1, 1)])
    page = ask_page(
        gpubench("report a.json no_ceilings.json --html -").stdout,
        places="""all('#roofline .series').map((line) => [...line.querySelectorAll('circle')]
            .map((point) => [point.cx.baseVal.value, point.cy.baseVal.value]))""",
        hollow="texts('#roofline .doubtful')",
        keys="texts('#roofline .legend span')",
        sentences="texts('td > .kernel summary')",
        facts="texts('.kernel dt, .kernel dd').join(' ')",
        of_case="texts('#cases td > details > dl').join(' ')",
        title="document.title",
    )
    memory, bf16, f32, (declared, counted, on_slope) = page["places"]
    assert page["keys"] == ["memory 2000 GB/s", "bf16 800.0 TFLOP/s", "f32 60.00 TFLOP/s", "s/b"]
    assert memory[1] == pytest.approx(bf16[0])
    assert counted == pytest.approx(f32[0]), "60 TFLOP/s at 30 flops a byte is the ridge"
    assert declared[1] == pytest.approx(f32[0][1]) and declared[0] > counted[0]
    slopes = [(y - memory[0][1]) / (x - memory[0][0]) for x, y in (on_slope, memory[1])]
    assert slopes[0] == pytest.approx(slopes[1], rel=1e-3)
    assert page["hollow"] == ["s/b[n=2]\n60.00 TFLOP/s at 30.00 flops per byte that DRAM moved"]
    assert page["sentences"] == [f"{markup}: {markup}"] and page["title"] != "run"
    assert "grid 4096 × 1 × 1" in page["facts"] and "spill_bytes 0" in page["facts"]
    assert "dram_busy 89.50 %" in page["facts"] and "ncu gpubench run" in page["of_case"]


def by_fault(results):
    return {result["params"]["fault"]: result for result in results["results"]}


def require_counters(result):
    """Only a refusal by the machine is a reason to skip."""
    for warning in result.get("warnings", []):
        if any(cause in warning for cause in ("administrators", "hypervisor", "CUDA 12.6")):
            pytest.skip(warning)


@pytest.mark.gpu
def test_every_run_records_its_kernels_facts(fixtures):
    cases = by_fault(fixtures.json("run --benchmark one_fault --iters 6"))
    kernels = {fault: only for fault, result in cases.items() for (only,) in [result["kernels"]]}
    assert all(k["launches"] == 1 and k["registers"] > 0 for k in kernels.values())
    assert not any("mean_us" in k or "counters" in k for k in kernels.values())
    assert kernels["under_one_wave"]["grid"] == [4, 1, 1] and kernels["under_one_wave"]["waves"] < 1
    assert kernels["bank_conflicts"]["shared_bytes"] == 4096
    assert kernels["latency"]["occupancy_percent"] < 25 and kernels["latency"]["spill_bytes"] == 0
    if cases["spills"]["backend"] == "cuda":
        assert kernels["spills"]["spill_bytes"] > 0
        assert kernels["latency"]["occupancy_limit"] == "shared_memory"


@pytest.mark.gpu
def test_each_fault_is_named(fixtures, cuda_only):
    cases = by_fault(fixtures.json("run --benchmark one_fault --iters 6 --explain"))
    require_counters(cases["spills"])
    named = {fault: result["kernels"][0].get("bottleneck") for fault, result in cases.items()}
    assert named == {fault: fault for fault in cases} and len(cases) == 6
    copy = cases["latency"]["counters"]
    assert copy["dram_read"]["value"] == pytest.approx(copy["declared_read"]["value"], rel=0.05)
    if shutil.which("ncu"):
        words = shlex.split(cases["latency"]["ncu_command"])
        words[words.index("gpubench")] = fixtures.path
        assert "fill" in subprocess.run(words, capture_output=True, text=True, check=True).stdout


@pytest.mark.gpu
def test_the_fastest_of_several_candidates_is_counted(gpubench, cuda_only):
    words = "run --explain --iters 6 --benchmark device/copy --set bytes=256MiB"
    (result,) = gpubench.json(words)["results"]
    require_counters(result)
    assert result["checked"] and result["method"]["candidate"]
    assert result["counters"]["dram_read"]["value"] == pytest.approx(2**28, rel=0.05)


@pytest.mark.gpu
def test_copies_streams_and_a_hot_cache_are_counted(gpubench, fixtures, cuda_only):
    words = "run --explain --iters 6 --benchmark"
    cold, hot = gpubench.json(f"{words} device/read --set bytes=2MiB --cache both")["results"][:2]
    require_counters(cold)
    assert hot["counters"]["dram_read"]["value"] < 2**19 < cold["counters"]["dram_read"]["value"]
    for result in fixtures.json(f"{words} streams --set how=joined,waits,default_stream")[
        "results"
    ]:
        assert "dram_read" in result["counters"], result.get("warnings")
    copy = gpubench.json(f"{words} host_to_device --set bytes=1MiB")["results"][0]
    assert "dram_written" in copy["counters"] and "dram_busy" not in copy["counters"]
