"""Applying a file of policies that are already stored."""

import base64

import yaml

from lab import UnavailableError, resource
from lab.client import Json

from .setting import Setting
from .table import Row, time_row

POLICIES = 1000
# By default calicoctl sends Kubernetes five requests a second, and the row would only measure its waiting.
UNLIMITED = {"K8S_CLIENT_QPS": "10000"}


def policy(number: int) -> Json:
    to_port = {"action": "Allow", "protocol": "TCP", "destination": {"ports": [1024 + number]}}
    spec = {
        "order": number,
        "selector": f"app == 'app-{number}'",
        "ingress": [to_port | {"source": {"selector": f"team == 'team-{number % 20}'"}}, {"action": "Deny"}],
        "egress": [{"action": "Allow", "destination": {"nets": [f"10.{number % 250}.0.0/16"]}}],
    }
    return resource("GlobalNetworkPolicy", f"policy-{number}", spec)


def unchanged(setting: Setting) -> list[Row]:
    if setting.peer.name != "calicoctl":
        raise UnavailableError("it needs CALICOCTL")
    store = setting.emptied()
    store.install_calico(setting.peer.description.split()[-1])
    store.put(resource("Tier", "default", {"order": 1000000, "defaultAction": "Deny"}))
    file = setting.lab.folder / "policies.yaml"
    file.write_text(yaml.safe_dump_all(map(policy, range(POLICIES))))
    # As the action plugin carries it.
    source = [{"name": file.name, "base64": base64.b64encode(file.read_bytes()).decode()}]
    setting.run_module(store, "calico_resource", src=source, ordered=False)
    ours, theirs = [], []
    for _ in setting.rounds(3):
        cost, output = setting.measure(setting.peer.command("apply", "-f", str(file)), store.calicoctl_env | UNLIMITED)
        assert f"applied {POLICIES} ".encode() in output, output
        theirs.append(cost.wall)
        before = store.versions()
        cost, result = setting.run_module(store, "calico_resource", src=source, state="replaced")
        assert [outcome["action"] for outcome in result["outcomes"]] == ["unchanged"] * POLICIES
        assert store.versions() == before
        ours.append(cost.wall)
    return [time_row(f"{POLICIES:,} policies with nothing to change", "`calicoctl apply`", ours, theirs, 0.10)]
