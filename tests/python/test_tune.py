"""`gpubench tune` on a script."""

import json
import runpy

from conftest import gpubench, write_script


def test_a_script_is_tuned_and_its_wrong_point_loses():
    write_script("""
        import time

        @gb.benchmark(block=[1, 2, 3, 4, 5], only_if=lambda block: block != 5)
        def double(c, block):
            def call(x):
                time.sleep({1: 0.02, 2: 0.002, 3: 0.02, 4: 0}[block])
                return x * (3 if block == 4 else 2)

            x = c.input(lambda: np.random.rand(100))
            c.expect(lambda x: 2 * x)
            c.measure(call, x)
    """)
    words = "--search block --device host --iters 3 --warmup 0 --eviction-bytes 64KiB"
    choices = json.loads(gpubench(f"tune bench.py {words} --format json --dict best.py").stdout)
    (found,) = choices["workloads"]
    assert (found["point"], found["tried"]) == ({"block": 2}, 4)
    assert [failure["id"] for failure in found["failed"]] == ["bench/double[block=4,cache=cold]"]
    tuned = runpy.run_path("best.py")["TUNED"][choices["device"]]
    assert tuned["bench/double"]["for_all"] == {"block": 2}
