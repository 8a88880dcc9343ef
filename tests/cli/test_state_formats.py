"""State in other formats than JSON, through the command."""

import json
import subprocess
import sys

import pytest

PROGRAM = """\
import os
import {modules}

FILE = "state.dat"


def best():
    if not os.path.exists(FILE):
        return None
    with open(FILE, "r{binary}") as file:
        scores = {read}
    return scores{use}


def save(scores):
    with open(FILE, "{mode}{binary}") as file:
        {write}
"""
FORMATS = {
    "yaml": ("yaml", "", "w", "yaml.safe_load(file)", "yaml.safe_dump(scores, file)", '.get("best")'),
    "toml": (
        "tomllib, tomli_w",
        "b",
        "w",
        "tomllib.load(file)",
        "tomli_w.dump(scores, file)",
        '.get("best")',
    ),
    "pickle": ("pickle", "b", "w", "pickle.load(file)", "pickle.dump(scores, file)", ".best"),
    "lines": (
        "json",
        "",
        "a",
        "[json.loads(line) for line in file]",
        "print(json.dumps(scores), file=file)",
        "",
    ),
}
EXPECTED = {
    "yaml": {
        "HL403": "The parsed YAML may be null",
        "HL405": "is cut short, this raises yaml.YAMLError",
        "HL406": "in place",
    },
    "toml": {"HL405": "is cut short, this raises tomllib.TOMLDecodeError", "HL406": "in place"},
    "pickle": {"HL405": "is empty or cut short, this raises EOFError", "HL406": "in place"},
    "lines": {"HL405": "is cut short, this raises json.JSONDecodeError"},
}
HANDLERS = {
    "yaml": ("yaml.YAMLError", "ValueError"),
    "toml": ("ValueError", "OSError"),
    "pickle": ("(EOFError, pickle.PickleError)", "pickle.UnpicklingError"),
    "lines": ("ValueError", "KeyError"),
}


def program(name):
    fields = ("modules", "binary", "mode", "read", "write", "use")
    return PROGRAM.format(**dict(zip(fields, FORMATS[name], strict=True)))


def messages(folder, text):
    (folder / "pyproject.toml").touch()
    (folder / "app.py").write_text(text)
    command = [sys.executable, "-m", "hostlint", "check", "-n", "--select", "HL4", "--output-format", "json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return {finding["code"]: finding["message"] for finding in json.loads(done.stdout)}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_judged_by_its_own_parser(name, tmp_path):
    found = messages(tmp_path, program(name))
    assert set(found) == set(EXPECTED[name])
    assert all(words in found[code] for code, words in EXPECTED[name].items())


@pytest.mark.parametrize("name", FORMATS)
def test_a_handler_counts_if_it_covers_what_the_parser_raises(name, tmp_path):
    right, wrong = (
        f"{program(name)}\ntry:\n    best()\nexcept {error}:\n    pass\n" for error in HANDLERS[name]
    )
    assert "HL405" not in messages(tmp_path, right)
    assert "HL405" in messages(tmp_path, wrong)


def test_an_empty_yaml_file_may_be_given_a_default(tmp_path):
    assert "HL403" not in messages(
        tmp_path, program("yaml").replace("safe_load(file)", "safe_load(file) or {}")
    )
