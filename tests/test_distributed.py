"""The scaling elective's script, run by torchrun as two processes that talk over loopback."""

import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

SCRIPT = Path(__file__).parents[1] / "notebooks" / "electives" / "train_distributed.py"
NODES = 3000
LOOPBACK = next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), None)

# Left alone, torchrun's store listens on every interface, whatever the master address. It reuses a
# store that its process already holds on the same port, so we open one on a loopback socket first.
TORCHRUN = """
import socket, sys
from torch.distributed import TCPStore, run

listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
store = TCPStore(
    "127.0.0.1", port, is_master=True, multi_tenant=True, master_listen_fd=listener.detach(),
    use_libuv=False,  # which takes no open socket in older versions of torch
)
run.main(["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}", *sys.argv[1:]])
"""


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(SCRIPT))


def two_workers(folder, steps, fanout):
    if LOOPBACK is None or not torch.distributed.is_available():
        pytest.skip("needs torch.distributed, and a loopback interface called lo or lo0")
    options = [f"--nodes={NODES}", f"--steps={steps}", f"--fanout={fanout}", f"--save={folder}"]
    settings = {"MASTER_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": LOOPBACK, "OMP_NUM_THREADS": "1"}
    settings["USE_LIBUV"] = "0"
    command = [sys.executable, "-c", TORCHRUN, "--", str(SCRIPT), *options]
    with subprocess.Popen(command, env=os.environ | settings) as torchrun:
        try:
            assert torchrun.wait(timeout=300) == 0
        finally:
            torchrun.terminate()  # unlike a kill, this lets torchrun stop its workers
    return [torch.load(folder / f"{rank}.pt") for rank in range(2)]


def test_two_workers_end_with_the_same_weights_and_one_processs_accuracy(script, tmp_path):
    (first, accuracy), (second, _) = two_workers(tmp_path, steps=50, fanout=10)
    assert_close(first, second, rtol=0, atol=0)
    assert accuracy == pytest.approx(script["train"](NODES, 50, 10)[1], abs=0.03)
    assert accuracy > 0.6  # chance is 1 in 8


@pytest.mark.slow
def test_with_nothing_dropped_two_workers_take_the_steps_of_one(script, tmp_path):
    (weights, _), _ = two_workers(tmp_path, steps=5, fanout=NODES)
    assert_close(weights, script["train"](NODES, 5, NODES)[0].state_dict(), rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "words"), [([], "with torchrun"), (["--nodes=100"], "at least 1024")]
)
def test_a_wrong_start_is_explained(script, options, words, monkeypatch, capsys):
    monkeypatch.delenv("TORCHELASTIC_RUN_ID", raising=False)
    monkeypatch.setattr(sys, "argv", [SCRIPT.name, *options])
    with pytest.raises(SystemExit):
        script["main"]()
    assert words in capsys.readouterr().err
