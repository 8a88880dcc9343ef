"""action.yml: actionlint accepts it, and its script does the job."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
(SCRIPT,) = (step for step in ACTION["runs"]["steps"] if "run" in step)
HOST = "class Bus:\n    def send(self, topic): ...\n"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed; .ci/run installs it")
def test_the_action_and_the_documented_workflow_pass_actionlint(project):
    """actionlint reads an action's metadata but not its steps, so those are given as a workflow too."""
    documented = re.search(r"(?s)(# \.github/workflows.*?)```", (ROOT / "docs/adopting.md").read_text())[1]
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    project.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
    project.write(".github/workflows/docs.yml", re.sub(r"HOSTLINT_REPOSITORY@\w+", "./", documented))
    shutil.copy(ROOT / "action.yml", project.root)
    subprocess.run(["git", "init", "-q"], check=True)
    result = subprocess.run(["actionlint"], text=True, capture_output=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_no_input_is_written_into_the_script():
    assert "${{" not in SCRIPT["run"]


@pytest.fixture(scope="module")
def action(tmp_path_factory, offline_pip, source_copy):
    """Returns a function that runs the script's step as a runner would."""
    temp = tmp_path_factory.mktemp("runner")
    job_python = tmp_path_factory.mktemp("job")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", job_python], check=True)
    (next(job_python.glob("lib/*/site-packages")) / "acme.py").write_text(HOST)

    def run(**given):
        inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | given
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context |= {"runner.temp": str(temp), "steps.python.outputs.python-path": sys.executable}

        def expanded(text):
            return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: context[match[1]], text)

        env = {
            name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")
        }
        env |= offline_pip | {name: expanded(value) for name, value in SCRIPT["env"].items()}
        env |= {
            "RUNNER_TEMP": str(temp),
            "GITHUB_ACTION_PATH": str(source_copy),
            "GITHUB_WORKSPACE": os.getcwd(),
        }
        env["PIP_NO_DEPS"] = "1"  # they come from the tests' own environment
        env["PATH"] = f"{job_python / 'bin'}{os.pathsep}{env['PATH']}"
        command, folder = (
            ["bash", "-eo", "pipefail", "-c", SCRIPT["run"]],
            expanded(SCRIPT["working-directory"]),
        )
        return subprocess.run(command, cwd=folder, env=env, text=True, capture_output=True, check=False)

    run.temp = temp
    return run


def test_it_annotates_against_the_jobs_packages_and_fills_the_kept_folders(project, action):
    project.write("app/hostlint.toml", "[hosts.bus]\napi = 'acme.Bus'\n")
    project.write("app/my $(touch x)/a.py", "def setup(bus):\n    bus.send()\n")
    project.write("app/venv.py", "raise SystemExit('the project was run')\n")
    result = action(args="'my $(touch x)' --select HL2", **{"working-directory": "app"})
    assert result.returncode == 1, result.stderr
    assert (
        result.stdout.startswith("::error title=hostlint HL201")
        and "file=app/my $(touch x)/a.py" in result.stdout
    )
    assert list(project.root.glob("**/.hostlint_cache/*.json")) and not (project.root / "app/x").exists()
    assert (action.temp / "hostlint-cache/secret").exists()


@pytest.mark.parametrize("inputs", [{"command": "lock"}, {"args": "'open"}])
def test_bad_inputs_are_refused(project, action, inputs):
    result = action(**inputs)
    assert result.returncode == 2 and result.stdout.startswith("::error::hostlint cannot read its inputs")


def test_the_documented_step_for_code_scanning_leaves_its_report(project, action):
    project.write("a.py", "x = 1  # hostlint: ignore[HL001]\n")
    arguments = re.search(r"args: (.*sarif.*)", (ROOT / "docs/adopting.md").read_text())[1]
    assert action(args=arguments).returncode == 0
    assert b'"ruleId": "HL002"' in project.read("hostlint.sarif")


def test_it_runs_compat(project, action):
    project.write("old/mailer/__init__.py", "def send(topic): ...\n")
    project.write("new/mailer/__init__.py", "def send(topic, body): ...\n")
    project.write("app/pyproject.toml", "")
    project.write("app/a.py", "import mailer\n\nmailer.send('topic')\n")
    result = action(command="compat", args="mailer --from ../old --to ../new", **{"working-directory": "app"})
    assert result.returncode == 1 and "file=app/a.py,line=3" in result.stdout, result.stderr
