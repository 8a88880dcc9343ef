"""Notebooks: magics, places by cell, fixes, and damage."""

import json
from xml.etree import ElementTree

import pytest

import hostlint

TIMER = "import threading\n\nasync def tick(): ...", "%time 1\nthreading.Timer(1, tick).start()"


def notebook(*sources, indent=1, **metadata):
    """Returns a notebook whose first cell is text, and whose other cells have these sources."""
    output = {"output_type": "stream", "name": "stdout", "text": ["boom()\n"], "source": ["old()"]}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["boom()"]}]
    cells += [
        {"cell_type": "code", "metadata": {}, "outputs": [output], "source": source.splitlines(keepends=True)}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=indent).encode()


def sources(data):
    return ["".join(cell["source"]) for cell in json.loads(data)["cells"][1:]]


def places(project, *arguments, **keywords):
    lines = project.check("--output-format", "concise", *arguments, **keywords).out.splitlines()
    return [line.partition(": ")[0].removeprefix("a.ipynb:") for line in lines]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("%matplotlib inline\n!echo don't (\nboom()", ["3:1"]),
        ("files = !ls \\\n  -l\na, b = %env X\nboom()", ["4:1"]),
        ("boom?\n??boom\nnp.*load*?\nos.path??\nboom()  # why?", ["5:1"]),
        ("for x in y:\n    !rm {x}\nboom()", ["3:1"]),
        ("%time boom()\nx = %timeit -n 3 -o boom()\n%time\n%time !ls", ["1:7", "2:21"]),
        ("x = (1\n% boom()\n!= 2)\ny = '''\n%time boom()\n'''", ["2:3"]),
        ("x = 5 \\\n% boom()\nx %= boom()\nx == boom()", ["2:3", "3:6", "4:6"]),
        (
            "print('x=%d' % boom())\n'x=!' + boom()\nif x: y['a'] = !ls\nboom()  # x = %d",
            ["1:16", "2:9", "4:1"],
        ),
        ("await boom()\nasync with a: pass", ["1:7"]),
        ("\n%%capture out\n%%time\nboom()", ["4:1"]),
        ("%%bash\nboom()\nif [ -f x ]; then", []),
        ("%%capture\n%%writefile a.py\nboom()", []),
        ("%sql\nSELECT boom() FROM t", []),
        ("pip install boom", []),
        ("time = boom()", ["1:8"]),
        ("  x = 1\n  boom()", ["2:3"]),
        ("# Label encoding: one-hot\né = boom()", ["2:5"]),
        ("x = 1\r\n%ls\r\nboom()\r\n", ["3:1"]),
        ("boom()  # hostlint: ignore[T002]", []),
        ("", []),
    ],
)
def test_a_cell_is_read_as_ipython_reads_it(project, source, expected):
    project.write("a.ipynb", notebook(source, "boom()"))
    assert places(project, "a.ipynb") == [*(f"cell 2:{place}" for place in expected), "cell 3:1:1"]


def test_other_kernels_and_checkpoints_are_skipped(project):
    project.write("r.ipynb", notebook("x <- boom()", kernelspec={"language": "R"}))
    project.write("j.ipynb", notebook("boom() end", language_info={"name": "julia"}))
    project.write(".ipynb_checkpoints/a-checkpoint.ipynb", notebook("boom()"))
    assert project.found() == project.found("r.ipynb", "j.ipynb") == []


@pytest.mark.parametrize(("handler", "expected"), [("pass", ["HL304"]), ("!notify-send failed", [])])
def test_a_shell_line_is_not_taken_for_doing_nothing(project, handler, expected):
    callback = f"def tick():\n    try:\n        open('x').read()\n    except Exception:\n        {handler}"
    project.write("a.ipynb", notebook("import threading", callback, "threading.Timer(1, tick).start()"))
    assert [found.split()[1] for found in project.found("--strict", "--select", "HL304")] == expected


def test_every_format_names_the_cell(project):
    data = notebook("def boom(): ...", "%%time\nx = 1\nboom()")
    project.write("a.ipynb", data)
    row = data.decode().split("\n").index('    "boom()"', 12) + 1

    def output(name):
        return project.check("--output-format", name).out

    full = output("full")
    assert "--> a.ipynb:cell 3:3:1\n" in full and "3 | boom()\n" in full
    assert "::: a.ipynb:cell 2:1:5\n" in full and "1 | def boom(): ...\n" in full
    (item,) = json.loads(output("json"))
    assert (item["cell"], item["location"], item["related"][0]["cell"]) == (3, {"row": 3, "column": 1}, 2)
    assert ElementTree.fromstring(output("junit")).find("*/testcase").get("name").endswith("at cell 3:3:1")
    assert f"file=a.ipynb,line={row}," in output("github") and "cell 3:3:1: It explodes" in output("github")
    (issue,) = json.loads(output("gitlab"))
    assert issue["location"]["lines"]["begin"] == row and "cell 3:3:1" in issue["description"]
    (result,) = json.loads(output("sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == row
    assert result["message"]["text"].startswith("cell 3:3:1")


def test_standard_input_the_api_and_the_cache_agree(project):
    data = notebook(*TIMER)
    assert places(project, "--stdin-filename", "a.ipynb", stdin=data) == ["cell 3:2:20"]
    (finding,) = hostlint.check(sources={"a.ipynb": data})
    assert (finding.code, finding.cell, finding.location.row) == ("HL303", 3, 2)
    project.write("a.ipynb", data)
    assert "cell 3:2:20" in project.run("check").out
    project.write("a.ipynb", notebook("%%bash\nls", *TIMER))
    assert "cell 4:2:20" in project.run("check").out


def test_a_baseline_follows_a_finding_to_another_cell(project):
    project.write("a.ipynb", notebook("boom(1)"))
    assert project.check("--baseline", "b.json", "--update-baseline").code == 0
    project.write("a.ipynb", notebook("boom(2)", "!ls\nboom(1)"))
    assert places(project, "--baseline", "b.json") == ["cell 2:1:1"]


@pytest.mark.parametrize("indent", [1, None])
def test_a_fix_changes_only_the_source(project, indent):
    def saved(*cells):
        return b"\xef\xbb\xbf" + notebook(*cells, indent=indent).replace(b"\n", b"\r\n")

    project.write("a.ipynb", saved("%%time\nx = 'é'\n!ls", "old('é')\r\n%ls\r\nshout()", "y = 2\n"))
    assert project.check("--fix", "--unsafe-fixes").code == 0
    first = sources(project.read("a.ipynb"))[0]
    assert first.replace("\n\n", "\n") == "%%time\nimport logging\nx = 'é'\n!ls"
    assert project.read("a.ipynb") == saved(first, "new('é')\r\n%ls\r\nlogging.warning()", "y = 2\n")


def test_an_import_is_added_to_the_cell_that_has_the_others(project):
    project.write("a.ipynb", notebook("import json", "shout()"))
    assert project.check("--fix", "--unsafe-fixes").code == 0
    assert sources(project.read("a.ipynb")) == ["import json\nimport logging", "logging.warning()"]


def test_a_source_that_is_one_string_stays_one(project):
    project.write("a.ipynb", b'{"cells": [{"source": "x = 1\\nold()", "cell_type": "code"}]}')
    assert project.check("--fix").code == 0
    assert project.read("a.ipynb") == b'{"cells": [{"source": "x = 1\\nnew()", "cell_type": "code"}]}'


def test_no_fix_rewrites_a_magic(project):
    project.write("a.ipynb", data := notebook("%time old()"))
    result = project.check("--fix")
    assert result.code == 1 and "[*]" not in result.out and project.read("a.ipynb") == data


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not JSON"),
        (notebook("x")[:-9], "not JSON"),
        (notebook("x").decode().encode("utf-16"), "UTF-8"),
        (b"[]", "`cells`"),
        (b'{"worksheets": [], "nbformat": 3}', "format 4"),
        (b'{"cells": [1]}', "cell 1"),
        (b'{"cells": [{"cell_type": "Code", "source": ""}]}', "cell 1"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1"),
    ],
)
@pytest.mark.parametrize("output_format", ["full", "github"])
def test_a_damaged_notebook_is_unreadable(project, data, reason, output_format):
    project.write("a.ipynb", data)
    result = project.run("check", "--fix", "--output-format", output_format)
    assert result.code == 1 and "HL001" in result.out and reason in result.out


def test_a_syntax_error_is_placed_in_its_cell(project):
    project.write("a.ipynb", notebook("x = 1", "!ls\nx = = 2", "boom()"))
    assert places(project, "a.ipynb") == ["cell 3:2:5", "cell 4:1:1"]
