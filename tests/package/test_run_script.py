"""What scripts/run.sh builds and installs, with stand-ins for cmake and apt."""

import os
import shlex

import pytest

CMAKE = """#!/bin/bash
mkdir -p "$GPUBENCH_BUILD" && cd "$GPUBENCH_BUILD" && touch build.ninja
ln -sf /bin/echo gpubench
for word; do
  if [[ $word == -DGPUBENCH_SUITES=* ]]; then
    echo "GPUBENCH_SUITES:STRING=${word#*=}" >CMakeCache.txt
  fi
done
"""


@pytest.fixture
def run_script(tools, tmp_path):
    for name, text in {"cmake": CMAKE, "apt-get": "#!/bin/sh\nexit 9\n"}.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    (tmp_path / "dpkg-query").symlink_to("/bin/true")  # so every package seems to be missing
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "GPUBENCH_BUILD": str(tmp_path / "build"),
        "CONDA_PREFIX": str(tmp_path),
    }

    def run(words, code=0):
        script = tools.root / "scripts/run.sh"
        return tools.run(script, *shlex.split(words), env=environment, code=code)

    return run


def test_it_adds_the_suites_that_are_named(run_script, tmp_path):
    for words, built in [
        ("run --suite Softmax --sweep V", "softmax"),
        ("run --suite=tbe,device", "device,softmax,tbe"),
        ("run --suite tbe", "device,softmax,tbe"),
        ("list", ""),
        ("run --suite softmax", ""),
    ]:
        assert run_script(words).stdout == f"{words}\n"
        cache = (tmp_path / "build/CMakeCache.txt").read_text()
        assert cache == f"GPUBENCH_SUITES:STRING={built}\n"


def test_a_mistyped_suite_costs_no_build(run_script, tmp_path):
    assert "no suite 'sotfmax'" in run_script("run --suite sotfmax", code=2).stderr
    assert not (tmp_path / "build").exists()
