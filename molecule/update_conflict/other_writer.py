"""Rewrite a Node until STATE/DATASTORE.stop appears, then report: other_writer.py STATE DATASTORE NODE."""

import json
import sys
import time
from pathlib import Path

from lab import attach
from lab.churn import Churn

state, datastore, node = sys.argv[1:]
signal = Path(state, datastore)
with Churn(attach(state)[datastore], node, pause=0.02) as churn:
    signal.with_suffix(".started").touch()
    while not signal.with_suffix(".stop").exists() and Path(state).exists():
        time.sleep(0.1)
signal.with_suffix(".report").write_text(json.dumps({"writes": churn.writes, "stored": churn.stored, "end": True}))
