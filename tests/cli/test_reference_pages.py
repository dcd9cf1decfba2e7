"""The reference pages and --help keep up with the code."""

import ast
import re
import shlex

import pytest
from conftest import ROOT

HEADERS = sorted(p for p in (ROOT / "include/gpubench").rglob("*.hpp") if p.parent.name != "detail")
PYTHON = ROOT / "python/gpubench"


def page(name):
    return (ROOT / "docs" / name).read_text()


def indexed(path):
    """The names in the rows of the API's index that link to this file."""
    rows = [row for row in page("api.md").splitlines() if f"(../{path.relative_to(ROOT)})" in row]
    return set(re.findall(r"`(\w+)`", "".join(rows)))


def declared_in(header):
    """Types and functions at namespace scope, and the members of the classes that bodies call."""
    text = re.sub(r"(?s)namespace detail \{.*?\}  // namespace detail", "", header.read_text())
    text = re.sub(r"//.*", "", text)
    names = re.findall(r"(?m)^(?:struct|class|enum class|using) (\w+)(?: \{| :| =)", text)
    names += re.findall(r"(?m)^(?!template|#)\w[^(=\n]* (\w+)\(", text)
    for members in re.findall(
        r"(?s)\nclass (?:Case|Benchmark|Variant) \{(.*?)\n (?:pro|pri)", text
    ):
        names += re.findall(r"(?m)^  (?!template)[\w\[][^(=\n]* (\w+)\(", members)
    return set(names)


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
def test_the_index_has_the_names_of_a_header(header):
    assert declared_in(header) - indexed(header) == set()
    assert [name for name in indexed(header) if name not in header.read_text()] == []


def test_names_are_found_in_headers():
    assert {"Work", "measure_fastest", "memo", "skip"} < declared_in(HEADERS[0].parent / "case.hpp")


def test_python_names_are_described_and_in_the_index():
    public = set(re.findall(r'"(\w+)",', (PYTHON / "__init__.py").read_text()))
    for module in PYTHON.glob("*.py"):
        nodes = [n for n in ast.parse(module.read_text()).body if getattr(n, "name", "") in public]
        nodes += [m for n in nodes if isinstance(n, ast.ClassDef) for m in n.body]
        nodes = [node for node in nodes if not getattr(node, "name", "_").startswith("_")]
        described = {node.name for node in nodes if ast.get_docstring(node)}
        assert {node.name for node in nodes} == described == indexed(module)


def test_every_reason_code_has_a_remedy():
    files = [path for part in ("driver", "worker") for path in (ROOT / "src" / part).rglob("*.?pp")]
    source = "".join(path.read_text() for path in files)
    beside_a_status = re.findall(r'Status::(?:failed|skipped),[^";]*"(\w+)"', source)
    of_needs = re.findall(r'return \{"(\w+)", \[[^]]*\]\(const Machine&', source)
    named = re.findall(r'_code = "(\w+)"', source)
    codes = {*beside_a_status, *of_needs, *named}
    assert len(codes) >= 17
    assert {code for code in codes if f"`{code}`" not in page("messages.md")} == set()


def test_the_quoted_messages_are_the_programs_own():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.cpp"))
    source = re.sub(r'"\s+"', "", source)
    notes, _, _, errors = page("messages.md").split("\n## ")[1:]
    quoted = re.findall(r"(?m)^\| `([^`]+)`", notes) + re.findall(r'(?m)^\| "([^"]+)"', errors)
    assert len(quoted) > 15
    assert [text for text in quoted if text not in source] == []


def commands_below(gpubench, words):
    text = gpubench(f"{words} --help").stdout
    listed = text.partition("Subcommands:")[2].partition("\n\n")[0]
    children = re.findall(r"(?m)^  (\w+) +(?!Internal| )", listed)
    if not children:
        yield words, text
    for child in children:
        yield from commands_below(gpubench, f"{words} {child}".strip())


@pytest.mark.bulk
def test_each_command_shows_an_example_made_of_its_own_flags(gpubench):
    commands = dict(commands_below(gpubench, ""))
    assert {"run", "baseline update", "storage datagen"} < set(commands)
    for words, text in commands.items():
        flags, _, examples = text.partition("\nExample")
        assert f"gpubench {words}" in examples, words
        used = [word for word in shlex.split(examples) if re.match(r"--?[a-z]", word)]
        assert [flag for flag in used if not re.search(rf"[ ,]{flag}\b", flags)] == [], words
