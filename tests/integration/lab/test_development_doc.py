"""The examples in docs/development.md."""

import re
import subprocess

from lab import ROOT, faults, run_module

BLOCKS = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/development.md").read_text(), re.S)


def example(start):
    (block,) = [block for block in BLOCKS if block.startswith(start)]
    return block


def test_the_example_test(front):
    names = {"faults": faults, "run_module": run_module}
    exec(example("def test_"), names)
    names["test_a_lost_reply_is_still_a_change"](front)
    assert len(front.writes) == 1


def test_the_shell_session(tmp_path):
    script = example("scripts/lab up").replace("/tmp/lab", str(tmp_path / "lab"))
    done = subprocess.run(["bash", "-ec", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert '"node-1"' in done.stdout
