import shutil
import subprocess
from pathlib import Path

import pytest

from harness.system import PROGRAMS
from linger.errors.v1.errors_pb2 import ErrorReason
from linger_runtime.refusals import STATUSES, Reason

ROOT = Path(__file__).parents[2]
LISTEN = """
  // Streams the events after a cursor, as they come.
  rpc Listen(ListenRequest) returns (stream ListenResponse);
}

// The request of Listen.
message ListenRequest {
  MailboxRead read = 1;
}

// One page of a Listen stream.
message ListenResponse {
  ReadResult page = 1;
}
"""


@pytest.fixture
def buf_after(tmp_path):
    """buf's complaints about a copy of the protos, with one change to the mailbox's."""

    def check(old, new):
        shutil.copytree(ROOT / "protos", tmp_path / "protos")
        shutil.copy(ROOT / "buf.yaml", tmp_path)
        proto = tmp_path / "protos/linger/mailbox/v1/mailbox.proto"
        assert old in proto.read_text()
        proto.write_text(proto.read_text().replace(old, new, 1))
        runs = [
            subprocess.run(
                [PROGRAMS / "buf", *words],
                cwd=tmp_path,
                capture_output=True,
                text=True,
                check=False,
            )
            for words in (["lint"], ["breaking", "--against", "protos/baseline.binpb"])
        ]
        return [run.stdout + run.stderr for run in runs if run.returncode]

    return check


def test_a_streaming_listen_can_be_added_without_breaking_anything(buf_after):
    end_of_service = "(stream WatchMovesResponse);\n"

    assert buf_after(end_of_service + "}\n", end_of_service + LISTEN) == []


def test_the_baseline_notices_a_breaking_change(buf_after):
    [complaint] = buf_after("string cursor = 2;", "int64 cursor = 2;")

    assert "changed type" in complaint


def test_every_reason_of_the_proto_has_a_name_and_a_status():
    declared = [name.removeprefix("ERROR_REASON_") for name in ErrorReason.keys()[1:]]

    assert declared == list(Reason) == list(STATUSES)
