"""`--watch`, as a process."""

import signal
import subprocess
import sys
import threading

import pytest

from hostlint.files import write_atomically

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it is stopped with a POSIX signal")


def follow(project, extra_flags, changes):
    """Makes each change under a watch, and waits for the output that it should bring."""
    flags = *project.demo, *extra_flags, "--output-format", "concise"
    with project.start("check", "--watch", *flags, stderr=subprocess.STDOUT, text=True) as process:
        watchdog = threading.Timer(120, process.kill)  # only ends a hang
        watchdog.start()
        try:
            assert any("Watching for file changes" in line for line in process.stdout)
            for path, content, expected in changes:
                write_atomically(str(path), content.encode())
                assert any(expected in line for line in process.stdout)
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        finally:
            watchdog.cancel()
            process.kill()


@pytest.mark.parametrize("cache", [[], ["--no-cache"]])
def test_every_kind_of_change_starts_a_check(project, tmp_path_factory, cache):
    host = tmp_path_factory.mktemp("host") / "acme.py"
    host.write_text("class Bus:\n    def send(self, topic): ...\n")
    settings = f"search-paths = ['{host.parent}']\n[hosts.bus]\napi = 'acme.Bus'\n"
    project.write("hostlint.toml", settings)
    project.write("a.py", "def setup(bus):\n    bus.send('topic')\n")
    (project.root / "empty").mkdir()
    changes = [
        (host, "class Bus:\n    def send(self, topic, body): ...\n", "a.py:2:5: HL201"),
        ("empty/b.py", "boom()\n", "empty/b.py:1:1: T002"),
        ("empty/b.py", "old()\n", "empty/b.py:1:1: T001"),
        ("hostlint.toml", "selct = []\n", "unknown key"),
        ("hostlint.toml", f"ignore = ['T001', 'HL2']\n{settings}", "no findings"),
    ]
    follow(project, cache, changes)


def test_an_installed_package_starts_a_check(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    project.write("a.py", "import acme\n\nacme.send()\n")
    host = next(project.root.glob(".venv/lib/*/site-packages")) / "acme.py"
    follow(project, [], [(host, "def send(topic): ...\n", "a.py:3:1: HL201")])
