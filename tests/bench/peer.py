"""The command-line client that Tortie is measured against."""

import json
import re
import shlex
import subprocess

from lab import Store, UnavailableError
from lab.tools import find_tool, paths_from


class Peer:
    """calicoctl or kubectl: both understand `get`, `label`, `patch` and `replace` on a node."""

    def __init__(self, datastore: str) -> None:
        if calicoctls := paths_from("CALICOCTL"):
            self.name = "calicoctl"
            self._command = [str(calicoctls[-1]), "--allow-version-mismatch"]
            version = [self._command[0], "version", "--client"]
        elif datastore == "kubernetes":
            self.name = "kubectl"
            self._command = [find_tool("kubectl")]
            version = [*self._command, "version", "--client"]
        else:
            raise UnavailableError("kubectl can't read etcd: set CALICOCTL")
        said = subprocess.run(version, env={}, capture_output=True, text=True, check=False).stdout
        self.description = " ".join([self.name, *re.findall(r"v\d+\.\d+\.\d+", said)[:1]])

    def command(self, *words: str) -> list[str]:
        return [*self._command, *words]

    def set_cluster_id(self, node: str, cluster_id: str) -> list[str]:
        patches = {
            "calicoctl": {"spec": {"bgp": {"routeReflectorClusterID": cluster_id}}},
            "kubectl": {"metadata": {"annotations": {"projectcalico.org/RouteReflectorClusterID": cluster_id}}},
        }
        return self.command("patch", "node", node, "--patch", json.dumps(patches[self.name]))

    def wrapper(self, store: Store) -> str:
        """A script like Kubespray's calicoctl.sh."""
        variables = shlex.join(f"{name}={value}" for name, value in store.calicoctl_env.items())
        # kubectl would refuse the spec.bgp that the reflector role adds to a Node.
        lenient = '[ "$1" = replace ] && set -- "$@" --validate=false\n' if self.name == "kubectl" else ""
        return f'#!/bin/bash\nexport {variables}\n{lenient}{shlex.join(self._command)} "$@"\n'
