"""Opens a page in Chromium, and asks questions of it."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium"), reason="chromium is not installed"
)

# Runs after the page's own script, acts as a reader would, and leaves its answer in the page.
PROBE = """<script type="module">
const all = (query) => [...document.querySelectorAll(query)];
const texts = (query) => all(query).map((node) => node.textContent);
const rows = (query) => all(`${query} tbody tr`).map((r) => [...r.cells].map((c) => c.textContent));
const lines = (title) => all(`[aria-label^="${title}"] .series`)
  .map((line) => [...line.querySelectorAll("circle")].map((point) => point.cy.baseVal.value));
const enter = (query, value, event) => {
  all(query)[0].value = value;
  all(query)[0].dispatchEvent(new Event(event));
};
ACTIONS;
document.body.dataset.answer = JSON.stringify(ANSWER);
</script>"""


def ask_page(text, actions="", **questions):
    answer = "{" + ",".join(f"{name}: {code}" for name, code in questions.items()) + "}"
    probe = PROBE.replace("ACTIONS", actions).replace("ANSWER", answer)
    page = Path("page.html").resolve()
    page.write_text(text + probe)
    # Chromium's own sandbox cannot start as root, which is how containers run the tests.
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    done = subprocess.run(
        ["chromium", *flags.split(), "--enable-logging=stderr", "--user-data-dir=p", page],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    # Script errors, impossible coordinates and blocked requests are all logged there.
    assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
    return json.loads(html.unescape(re.search('<body data-answer="(.*?)"', done.stdout)[1]))
