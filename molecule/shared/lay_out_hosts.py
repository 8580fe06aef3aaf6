"""Write an inventory with one Kubespray host for each datastore of a running lab: lay_out_hosts.py STATE INVENTORY."""

import json
import sys
from pathlib import Path

from lab import attach
from lab.kubespray_host import lay_out

state, inventory = map(Path, sys.argv[1:])
hosts = {}
for datastore, store in attach(state).items():
    name = f"on-{datastore}"
    hosts[name] = {"ansible_connection": "local", "lab_datastore": datastore, **lay_out(store, state / name, name)}
inventory.write_text(json.dumps({"datastores": {"hosts": hosts}}))
