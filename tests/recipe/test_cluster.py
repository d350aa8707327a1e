"""The Dask backends. Every scheduler and worker here stays on loopback."""

import os
import shlex
import signal
import ssl
import stat
import subprocess
import sys
import urllib.error
import urllib.request
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from distributed import Client, Security

from pytwin.recipe import cluster


def listeners(*pids):
    processes = [psutil.Process(pid) for pid in pids]
    connections = (each for process in processes for each in process.net_connections())
    return {each.laddr for each in connections if each.status == psutil.CONN_LISTEN}


@pytest.fixture
def options(conf):
    options = conf.load("cluster", cluster.ClusterOptions)
    return replace(options, queue="long", memory="3GB", time="01:02:03", interface="lo")


@pytest.mark.parametrize(
    ("backend", "header"),
    [
        ("slurm", ["#SBATCH -p long", "#SBATCH --mem=3G", "#SBATCH -t 01:02:03", "#SBATCH -x y"]),
        ("sge", ["#$ -q long", "#$ -l mem_free=3000000000", "#$ -l h_rt=01:02:03", "#$ -x y"]),
        ("pbs", ["#PBS -q long", "#PBS -l select=1:ncpus=1:mem=2862MB", "#PBS -x y"]),
    ],
)
def test_job_scripts(backend, header, options, tmp_path, monkeypatch):
    (tmp_path / "a b").mkdir()
    monkeypatch.chdir(tmp_path / "a b")
    security = cluster.write_credentials(Path("tls"))
    with cluster.queue_cluster(backend, replace(options, directives="-x y"), security) as queue:
        script = queue.job_script()
    assert set(header) < set(script.splitlines())
    assert f"cd {shlex.quote(str(Path.cwd()))}" in script
    assert "export OPENBLAS_NUM_THREADS='1'" in script
    assert "--tls-key tls/key.pem" in script
    assert "--no-dashboard" in script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)


def test_the_scheduler_takes_only_this_runs_credentials(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    security = cluster.write_credentials(Path("tls"))
    modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {0o700, 0o600}
    with cluster.queue_cluster("slurm", options, security) as queue:
        address = queue.scheduler_address
        assert address.startswith("tls://127.0.0.1:")
        Client(address, security=security, set_as_default=False).close()
        other = Security.temporary()
        other.tls_ca_file = security.tls_ca_file
        with pytest.raises((OSError, ssl.SSLError)):
            Client(address, security=other, timeout=0.5, set_as_default=False)


def test_dask_stays_on_loopback_serves_no_page_and_retries_a_lost_job(toy):
    process, worker, _ = toy.start_and_hang("--backend", "dask", "--nj", "1")
    addresses = listeners(process.pid, worker)
    assert {address.ip for address in addresses} == {"127.0.0.1"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for address in addresses:
        for page in ("status", "health"):
            with pytest.raises((urllib.error.URLError, OSError)):
                direct.open(f"http://127.0.0.1:{address.port}/{page}", timeout=5)
    os.kill(worker, signal.SIGKILL)
    toy.finish(process)
    assert toy.results() == toy.RESULTS


def test_a_missing_queue_gets_one_line(toy, tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("bash", "dirname"):
        (programs / name).symlink_to(Path("/bin") / name)
    assert "needs qsub" in toy.refuse("--backend", "pbs", PATH=str(programs))


@pytest.mark.slow
def test_dask_gives_up_on_a_job_that_kills_every_worker(toy):
    message = toy.refuse("--backend", "dask", "--nj", "2", **toy.fault("die"))
    assert "speaker b, set train): a worker died" in message


@pytest.mark.slow
def test_slurm_replaces_its_only_worker_when_it_is_cancelled_mid_job(toy, slurm):
    process, worker, job = toy.start_and_hang("--backend", "slurm")
    assert worker != process.pid
    assert {address.ip for address in listeners(process.pid, worker)} == {"127.0.0.1"}
    subprocess.run(["scancel", job], check=True)
    toy.finish(process)
    assert toy.results() == toy.RESULTS
    assert len(list(toy.signals.iterdir())) == 2
    assert not list(toy.work.rglob("*.pem"))
    toy.wait_until(lambda: not slurm(toy.work), 20)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_slurm_job_outlives_the_driver(toy, slurm, number):
    process, _, job = toy.start_and_hang("--backend", "slurm", "--nj", "2")
    assert job in slurm(toy.work)
    process.send_signal(number)
    toy.finish(process, succeeds=False)
    toy.wait_until(lambda: not slurm(toy.work), 50)
    assert not (toy.work / "exp/model/b").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("--queue=", "--queue=nowhere", "the queue refused a worker"),
        ("--directives=", "--directives=--hold", "no worker came"),
    ],
)
def test_a_queue_that_gives_no_worker_gets_one_line(toy, slurm, old, new, message):
    path = toy.root / "conf/cluster.conf"
    path.write_text(path.read_text().replace(old, new).replace("minutes=1", "minutes=0.05"))
    assert message in toy.refuse("--backend", "slurm")
    toy.wait_until(lambda: not slurm(toy.work), 20)


def test_without_the_cluster_extra_the_message_names_it(toy, tmp_path):
    (tmp_path / "dask.py").write_text("raise ModuleNotFoundError(name='dask')")
    hidden = os.pathsep.join([str(tmp_path), *sys.path])
    assert "`cluster` extra" in toy.refuse("--backend", "dask", PYTHONPATH=hidden)
