"""Bash completion, called as bash calls it."""

import re
import subprocess

import pytest

PRESS_TAB = """
source <("$1" completion bash)
COMP_LINE="gpubench $2" COMP_POINT=$((9 + ${#2}))
_gpubench "$1" "$3"
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("comp", "compare completion"),
        ("wor", ""),
        ("storage data", "datagen datasize"),
        ("run --s", "--seed --set --shard --stop --strict --suite --sweep"),
        ("run --all --sui", "--suite"),
        ("run --suite S", "softmax storage"),
        ("run --suite device,so", "device,softmax"),
        ("run --suite softmax --benchmark ", "blocks forward topk"),
        ("tune --benchmark blocks --search packs,t", "packs,threads"),
        ("run --benchmark softmax/t", "softmax/topk"),
        ("run --suite jacobi --sweep ", "ranks size"),
        ("run --suite jacobi --set ni", "niter="),
        ("run --suite jacobi --set kernel=", "blocked plain streaming"),
        ("list --benchmark topk --set dtype=f32,b", "f32,bf16"),
        ("run --cache ", "both cold hot"),
        ("run --device g", "gpu"),
        ("run --suite=so", "softmax"),
        ("run --suite=jacobi --sweep ", "ranks size"),
        ("run --suite=jacobi --set=kernel=b", "blocked"),
        ("run --suite storage --set folder=", ""),
        ("run --json ", ""),
        ("compare ", ""),
        ("run --filter 'open --set zzz=", ""),
    ],
)
def test_what_is_offered(gpubench, typed, offered):
    last_word = re.split("[ =]", typed)[-1]
    command = ["bash", "-c", PRESS_TAB, "bash", gpubench.path, typed, last_word]
    assert subprocess.check_output(command, text=True).strip() == offered
