"""A worker whose times come from the JSON file that it is given, for the tests of bisect.

The file holds `us`, and may hold `noise`, the share of `outliers`, `spills`, and what is `wrong`.
"""

import json
import random
import sys
import time
from pathlib import Path

TAG = "@gpubench "
script = json.loads(Path(sys.argv[1]).read_text())
CASES = [
    {"id": f"s/{name}[]", "suite": "s", "benchmark": name, "params": {}, "status": "ok"}
    for name in (["steady"] if script.get("wrong") == "lacks" else ["steady", "changing"])
]


def result_of(case):
    if script.get("wrong") == "fails":
        return case | {"status": "failed", "reason": "wrong on purpose"}
    if script.get("wrong") == "hangs":
        Path(script["mark"]).touch()
        time.sleep(600)
    changes = case["benchmark"] == "changing"
    us = (script["us"] if changes else 1000) * random.gauss(1, script.get("noise", 0))
    if random.random() < script.get("outliers", 0):
        us *= random.uniform(1.03, 1.2)
    spills = {"value": script.get("spills", 0) if changes else 0, "better": "lower"}
    conditions = {"throttled": script.get("wrong") == "throttles"}
    return case | {
        "time_us": {"median": us},
        "counters": {"spills": spills},
        "conditions": conditions,
    }


for line in sys.stdin:
    request = json.loads(line.removeprefix(TAG))
    reply = {"context": {"devices": [{"backend": "cuda", "name": "scripted", "index": 0}]}}
    reply["cases"] = [result_of(request["blank"])] if request["verb"] == "run" else CASES
    print(TAG + json.dumps(reply), flush=True)
