"""A study through a real SLURM: one node on loopback, with its own ports, key and files.

It reads nothing in /etc/slurm and submits to no other cluster.
"""

import getpass
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from score.plugins.catalogue import shipped

CLIENTS = (
    "sacct",
    "sacctmgr",
    "sbatch",
    "scancel",
    "scontrol",
    "sinfo",
    "squeue",
    "srun",
    "sshare",
)
CONFIG = """\
ClusterName=scoretest
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
JobCompType=jobcomp/filetxt
JobCompLoc={home}/finished.txt
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MessageTimeout=60
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 Gres=gpu:1
PartitionName=main Nodes={host} Default=YES MaxTime=INFINITE State=UP
"""


def program(name):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    if path is None:
        pytest.fail(f"no {name}; on Debian: apt-get install munge slurm-client slurmctld slurmd")
    return path


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [s.getsockname()[1] for s in sockets]


def wait_for(condition, home):
    deadline = time.monotonic() + 180
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail("SLURM did not start:\n" + (home / "daemons.log").read_text())
        time.sleep(0.2)


@pytest.fixture(scope="module")
def cluster():
    """The cluster's folder, and an environment in which the SLURM commands reach it."""
    host = socket.gethostname().partition(".")[0]
    # The daemons listen at the address of the host's name.
    if not socket.gethostbyname(socket.gethostname()).startswith("127."):
        pytest.skip("this host's name does not resolve to loopback")
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        for folder in ("bin", "state", "spool"):
            (home / folder).mkdir()
        config = home / "slurm.conf"
        config.write_text(
            CONFIG.format(host=host, home=home, user=getpass.getuser(), ports=free_ports(2))
        )
        # SLURM wants a device file for a GPU, and never opens it.
        (home / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        # Snakemake's executor drops SLURM_CONF from the environment, so each command sets it.
        for name in CLIENTS:
            wrapper = home / "bin" / name
            call = f"SLURM_CONF={shlex.quote(str(config))} exec {shlex.quote(program(name))}"
            wrapper.write_text(f'#!/bin/sh\n{call} "$@"\n')
            wrapper.chmod(0o755)
        log = stack.enter_context((home / "daemons.log").open("w"))

        def start(name, *arguments):
            environment = os.environ | {"SLURM_CONF": str(config)}
            command = [program(name), *arguments]
            daemon = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=home)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        def ask(name, *arguments):
            command = [home / "bin" / name, *arguments]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()

        files = [f"--{what}-file={home}/munge.{what}" for what in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files)
        wait_for((home / "munge.socket").exists, home)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", host)
        wait_for(lambda: ask("sinfo", "-h", "-o", "%T") == "idle", home)
        stack.callback(ask, "scancel", "--partition=main")
        yield home, os.environ | {"PATH": f"{home / 'bin'}:{os.environ['PATH']}"}


def submit(cluster, command):
    """Run a command on the cluster. Returns its outcome and the SLURM jobs that it made."""
    home, environment = cluster
    finished = home / "finished.txt"
    before = len(finished.read_text().splitlines()) if finished.exists() else 0
    polling = ["--slurm-init-seconds-before-status-checks", "1"]
    polling += ["--seconds-between-status-checks", "1"]
    done = subprocess.run(
        [*command, *polling], env=environment, capture_output=True, text=True, timeout=1500
    )
    lines = finished.read_text().splitlines()[before:] if finished.exists() else []
    return done, [dict(word.partition("=")[::2] for word in line.split()) for line in lines]


def test_quick_gives_the_same_results_as_a_local_run(project, cluster):
    command = project.command("bench", "quick", "--out", "cluster", "--slurm", "--")
    with ThreadPoolExecutor() as meanwhile:
        running = meanwhile.submit(project.score, "bench", "quick", "--out", "local")
        done, jobs = submit(cluster, command)
    assert done.returncode == 0, done.stderr
    rows = project.rows("cluster")
    assert {row["status"] for row in rows} == {"ok"}
    assert {job["JobState"] for job in jobs} == {"COMPLETED"}
    assert len(jobs) == 4 + 16 + 4, "those of a local run: generate, fit and evaluate"
    assert all(job["TimeLimit"].isdecimal() and "mem=" in job["Tres"] for job in jobs)

    local = running.result()
    assert local.returncode == 0, local.stderr
    assert rows == project.rows("local")
    graphs = [Path(out, "graphs.parquet").read_bytes() for out in ("cluster", "local")]
    assert graphs[0] == graphs[1]


def test_a_killed_fit_does_not_take_its_batch_with_it(project, cluster):
    project.write("baselines/dies.py", "import os\ndef fit(X, *, seed): os.kill(os.getpid(), 9)")
    methods = [{"name": name, "seeds_per_job": 2} for name in ("dies", "empty")]
    study = f"seeds: 2\ndata: [{{generator: anm, d: 4, n: 50}}]\nmethods: {methods}"
    project.write("mixed.yaml", study)
    command = [sys.executable, "-m", "snakemake", "--snakefile", shipped("Snakefile")]
    command += [
        "--profile",
        shipped("profiles/slurm"),
        "--config",
        "study=mixed.yaml",
        "out=cluster",
    ]
    done, jobs = submit(cluster, command)
    assert len(jobs) == 4, done.stderr
    assert done.returncode == 1 and "2 of 4 fits failed" in done.stderr, done.stderr
    assert [row["status"] for row in project.rows("cluster")] == ["error", "ok"] * 2


def test_a_method_gets_its_interpreter_and_resources(project, cluster, numpy_only):
    text = """
        import importlib.util, os, numpy as np, score
        def fit(X, *, seed, n_jobs, k):
            assert not importlib.util.find_spec("pandas")
            seen = [os.environ.get(name) for name in ("RAYON_NUM_THREADS", "CUDA_VISIBLE_DEVICES")]
            return score.Estimate(np.eye(4, k=k), note=f"{n_jobs} {seen}")
        """
    project.write("baselines/apart.py", text)
    method = {"name": "apart", "python": str(numpy_only), "threads": 2, "memory": "3GB", "gpus": 1}
    method |= {"grid": {"k": [1]}, "select": {"metric": "shd", "seeds": [9]}}
    study = {"seeds": 1, "data": {"generator": "anm", "d": 4, "n": 50}}
    project.write("s.json", json.dumps(study | {"methods": [method, "empty"]}))
    command = project.command("bench", "s.json", "--slurm", "--cores", "8", "--")
    done, jobs = submit(cluster, command)
    assert done.returncode == 0, done.stderr
    assert project.rows("results/s")[0]["note"] == "2 ['2', '0']"
    asked = sorted((job["ProcCnt"], job["Tres"].split("mem=")[1].split(",")[0]) for job in jobs)
    # Generating twice, choosing and scoring; the other fit; the trial and the winner's fit.
    assert asked == [("1", "2000M")] * 4 + [("1", "4000M")] + [("2", "3000M")] * 2
