#!/usr/bin/env python3
"""How often `gpubench bisect` names the right one of 32 commits.

By default the times are simulated. With --device, a commit sets how long the `stretch` benchmark of
the tests' fixtures takes, and that is really timed.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

COMMITS = 32
WORKER = Path(__file__).resolve().parents[1] / "tests/cli/scripted_worker.py"


def make_commits(folder: str, sources: list[str]) -> list[str]:
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for source in sources:
        Path(folder, "source").write_text(source)
        subprocess.run([*git, "add", "source"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", "change"], check=True)
    return subprocess.check_output([*git, "rev-list", "--reverse", "HEAD"], text=True).split()


def search(arguments: argparse.Namespace, culprit: int) -> tuple[str, int]:
    """The outcome, and how many pairs it took."""
    factors = [1 + arguments.step / 100 * (index >= culprit) for index in range(COMMITS)]
    if arguments.device:
        fixtures = shlex.quote(str(Path(arguments.build, "tests/fixtures").resolve()))
        sources = list(map(str, factors))
        flags = ["--program", f"FIXTURE_SLOWDOWN=$(cat source) {fixtures}"]
        flags += ["--benchmark", "stretch", "--device", arguments.device, "--cache", "hot"]
        flags += ["--iters", "20"]
    else:
        script = {"noise": arguments.noise / 100, "outliers": 0.02}
        sources = [json.dumps(script | {"us": 1000 * factor}) for factor in factors]
        flags = ["--program", shlex.join([sys.executable, "-S", str(WORKER), "source"]), "--all"]
    with tempfile.TemporaryDirectory() as folder:
        hashes = make_commits(folder, sources)
        command = [f"{arguments.build}/gpubench", "bisect", "--repo", folder, "--build", "true"]
        command += ["--good", hashes[0], "--bad", hashes[-1], *flags]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    named = "right" if done.stdout.startswith(hashes[culprit]) and arguments.step else "wrong"
    return named if done.returncode == 0 else "none named", done.stderr.count(", 1/") // 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", default="build", help="the build folder")
    parser.add_argument("--step", type=float, default=2, metavar="PERCENT")
    parser.add_argument("--noise", type=float, default=0.15, metavar="PERCENT")
    parser.add_argument("--device", help="host or gpu")
    parser.add_argument("--searches", type=int, default=20)
    arguments = parser.parse_args()
    rng = random.Random(0)
    searches = [search(arguments, rng.randrange(1, COMMITS)) for _ in range(arguments.searches)]
    outcomes = Counter(outcome for outcome, _ in searches)
    pairs = sum(count for _, count in searches) / len(searches)
    print(f"{dict(outcomes)}; {pairs:.0f} pairs a search")
    return 1 if outcomes["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
