"""Folders of nightly results, and git repositories, for the tests of history and bisect."""

import json
import os
import random
import subprocess
from datetime import datetime, timedelta

from result_samples import H100, case, write


def commit_of(night):
    return f"{night:04d}".ljust(40, "a")


def date_of(night, hours=0):
    return f"{(datetime(2026, 3, 1) + timedelta(days=night, hours=hours)).isoformat()}Z"


def card(number, **more):
    return [{"backend": "cuda", "name": H100, "uuid": f"GPU-{number}", **more}]


def write_nights(count, cases_of, context_of=lambda night: {}, folder="runs"):
    """The files' names are in the opposite order of their dates."""
    for night in range(count):
        context = {"commit": commit_of(night), "date": date_of(night)} | context_of(night)
        write(f"{folder}/{9999 - night}.json", cases_of(night), **context)


def write_times(*series, context_of=lambda night: {}, noise=0.001):
    """Case n takes series[n][night] µs, with seeded noise. None is a gap."""
    rng = random.Random(1)

    def cases_of(night):
        timed = [(n, times[night]) for n, times in enumerate(series) if times[night] is not None]
        return [case(n, us * rng.gauss(1, noise)) for n, us in timed]

    write_nights(len(series[0]), cases_of, context_of)


def step(before, after, percent):
    return [1000] * before + [1000 + 10 * percent] * after


def history(gpubench, words="", code=0):
    return json.loads(gpubench(f"history runs --format json {words}", code=code).stdout)


def found(answer, *more_keys):
    """Each change as its kind, its night, its size in whole percent, and those keys."""
    return [
        (c["kind"], int(c["first_commit"][:4]), round(c["change_percent"]), *map(c.get, more_keys))
        for c in answer["changes"]
    ]


def git(*words, **variables):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(
        ["git", *identity, *words],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | variables,
    )
    return done.stdout.strip()


def commit(message, **variables):
    git("commit", "--quiet", "--allow-empty", "--all", "-m", message, **variables)
    return git("rev-parse", "HEAD")
