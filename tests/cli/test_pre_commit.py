"""The real pre-commit installs the hooks from this working tree, and git runs them."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

HOST = "class Bus:\n    def send(self, topic, body): ...\n"
GOOD = "def setup(bus):\n    bus.send('topic', 'body')\n"
BAD = "def setup(bus):\n    bus.send('topic')\n"
SETTINGS = "extend-exclude = ['generated']\n[hosts.bus]\napi = 'acme.Bus'\n"
IDENTITY = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Repository:
    def __init__(self, root, env):
        self.root, self.env = root, env
        self.run("git", "init", "-q", check=True)

    def run(self, *command, check=False):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=self.root, env=self.env, text=True, check=check, **streams)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def commit(self, files):
        self.write(files)
        self.run("git", "add", "-A", check=True)
        return self.run("git", "commit", "-m", "Change")


@pytest.fixture(scope="module")
def hooks(tmp_path_factory, offline_pip, source_copy):
    """A repository with what the working tree holds, since pre-commit installs only from commits."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= offline_pip | IDENTITY | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    env["PRE_COMMIT_HOME"] = str(tmp_path_factory.mktemp("store"))
    repository = Repository(tmp_path_factory.mktemp("hooks"), env)
    shutil.copytree(
        source_copy, repository.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build", "*.egg-info")
    )
    assert repository.commit({}).returncode == 0
    return repository


@pytest.fixture
def adopt(hooks, tmp_path):
    def adopt(hook):
        revision = hooks.run("git", "rev-parse", "HEAD").stdout.strip()
        config = f"repos:\n- repo: {hooks.root}\n  rev: {revision}\n  hooks:\n  - id: {hook}\n"
        (tmp_path / "project").mkdir()
        repository = Repository(tmp_path / "project", dict(hooks.env))
        repository.write(
            {".pre-commit-config.yaml": config, "hostlint.toml": SETTINGS, ".gitignore": ".venv"}
        )
        repository.run(sys.executable, "-m", "pre_commit", "install", check=True)
        return repository

    return adopt


def install_host(environment):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    host = next(environment.glob("[Ll]ib/**/site-packages")) / "acme.py"
    host.write_text(HOST)
    return host


def test_the_staged_hook_blocks_a_faulty_commit_and_passes_a_clean_one(adopt):
    repository = adopt("hostlint")
    install_host(repository.root / ".venv")
    blocked = repository.commit({"plugin.py": BAD, "generated/old.py": BAD})
    assert blocked.returncode == 1 and "HL201" in blocked.stdout, blocked.stdout
    assert "plugin.py:2" in blocked.stdout and "generated" not in blocked.stdout
    passed = repository.commit({"plugin.py": GOOD})
    assert passed.returncode == 0 and "Passed" in passed.stdout, passed.stdout


def test_the_staged_hook_checks_the_files_that_a_folder_check_does(adopt):
    repository = adopt("hostlint")
    fault = "import threading\nasync def tick(): ...\nthreading.Timer(1, tick).start()\n"
    script = f"#!/usr/bin/env python3\n{fault}"
    repository.write(
        {
            "hostlint.toml": "extend-include = ['bin/*']\nextend-exclude = ['samples']\n",
            "a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": fault}]}),
            "bin/tool": script,
            "other/tool": script,
            "samples/hostlint.toml": "",
            "samples/a.py": fault,
            "template/pyproject.toml": "{{ broken }}",
        }
    )
    (repository.root / "other/tool").chmod(0o755)
    hook = repository.commit({}).stdout
    folder = repository.run(sys.executable, "-m", "hostlint", "check").stdout
    for output in (hook, folder):
        assert re.findall(r"--> (.*?):", output) == ["a.ipynb", "bin/tool"], output


def test_the_project_hook_sees_unstaged_files_and_the_active_environment(adopt, tmp_path):
    repository = adopt("hostlint-project")
    host = install_host(environment := tmp_path / "elsewhere")
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    repository.env |= {"VIRTUAL_ENV": str(environment), "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    passed = repository.commit({"plugin.py": GOOD})
    assert passed.returncode == 0 and "Passed" in passed.stdout, passed.stdout
    host.write_text(HOST.replace("body", "body, priority"))
    blocked = repository.commit({"requirements.txt": "acme==2\n"})
    assert blocked.returncode == 1 and "plugin.py:2" in blocked.stdout and "HL201" in blocked.stdout
