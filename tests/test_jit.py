import os
import subprocess
import sys

from pytwin import jit

CALLEE = "from pytwin.jit import kernel\n@kernel\ndef constant():\n    return {}\n"
CALLER = """
import sys
from callee import constant
from pytwin.jit import kernel

@kernel
def double():
    return 2 * constant()

assert "numba" not in sys.modules
print(double(), len(double.dispatcher.stats.cache_misses))
"""


def test_a_kernel_compiles_once_and_again_when_one_that_it_calls_changes(tmp_path):
    def run(processes):
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        started = [
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
            for _ in range(processes)
        ]
        return sorted(process.communicate()[0].split() for process in started)

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert run(2) == [["2", "0"], ["2", "1"]]
    (tmp_path / "callee.py").write_text(CALLEE.format(5))
    assert run(1) == [["10", "1"]]


def test_a_read_only_install_caches_in_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert jit.cache_folder() == tmp_path / "pytwin"
