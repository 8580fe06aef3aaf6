"""Measurements of Ansible tasks over ssh."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from lab import ROOT, KubeStore, PlayResult, resource, run_playbook
from lab.client import Json
from lab.tools import TOOLS, paths_from

from .nodes import node_name
from .setting import Setting
from .table import Row, time_row

HERE = Path(__file__).parent
HOST = node_name(0)


def play(name: str, *tasks: Json, **keywords: Any) -> Json:
    return {"name": name, "hosts": HOST, "gather_facts": False, "tasks": list(tasks), **keywords}


def timed(setting: Setting, plays: list[Json], **variables: Any) -> tuple[dict[str, list[float]], PlayResult]:
    """Runs the plays in one Ansible process, and returns the seconds that each took, by name."""
    clock = setting.lab.folder / "clock.json"
    host = {**setting.sshd.host_vars(), "tortie_cache": str(setting.lab.folder / "cache"), **variables}
    env = {
        "BENCH_CLOCK": str(clock),
        "ANSIBLE_CALLBACK_PLUGINS": f"{HERE / 'callbacks'}:{HERE.parent / 'lab/callbacks'}",
        "ANSIBLE_COLLECTIONS_PATH": str(TOOLS / "kubernetes.core"),
    }
    result = run_playbook(plays, {"calico_rr": {"hosts": {HOST: host}}}, env=env).ok()
    return json.loads(clock.read_text()), result


def one_task(setting: Setting) -> list[Row]:
    store, peer, folder = setting.small, setting.peer, setting.lab.folder
    ours = {"calico_resource_info": {**store.connection, "kind": "Node", "name": HOST}}
    command = {
        "ansible.builtin.command": {"argv": peer.command("get", "node", HOST, "-o", "json")},
        "environment": {**store.calicoctl_env, "HOME": str(folder)},
    }
    one_round = [
        play("forget", {"ansible.builtin.raw": f"rm -rf {shlex.quote(str(folder / 'cache'))}"}),
        play("cold", ours),
        play("command", command),
        play("warm", ours),
    ]
    if isinstance(store, KubeStore):
        subprocess.run([ROOT / "scripts/setup-ansible", "kubernetes.core"], stdout=sys.stderr, check=True)
        k8s_info = {
            "kubernetes.core.k8s_info": {"kubeconfig": store.kubeconfigs["admin"], "kind": "Node", "name": HOST},
            "environment": {"TMPDIR": str(folder)},
            "vars": {"ansible_python_interpreter": str(TOOLS / "kubernetes.core/bin/python")},
        }
        one_round.append(play("k8s_info", k8s_info))
    seconds, result = timed(setting, one_round * (1 + len(setting.rounds(15))))
    assert all(len(task.result["resources"]) == 1 for task in result.find("_info"))
    seconds = {name: values[1:] for name, values in seconds.items()}
    get = f"`command: {peer.name} get`"
    rows = [time_row("One warm task over ssh", get, seconds["warm"], seconds["command"], 0.25)]
    if "k8s_info" in seconds:
        rows.append(time_row("The same", "`kubernetes.core.k8s_info`", seconds["warm"], seconds["k8s_info"], 0.1))
    return [*rows, time_row("One cold task over ssh", get, seconds["cold"], seconds["command"], 1.5)]


def furnish_reflector(setting: Setting) -> None:
    """Gives the node the files of a reflector in a running cluster. Its /etc and /run are its own."""
    store = setting.small
    plugin: Json = {"type": "calico", "datastore_type": store.type}
    files = {"/run/bin/calicoctl.sh": setting.peer.wrapper(store)}
    if isinstance(store, KubeStore):
        files["/etc/cni/net.d/calico-kubeconfig"] = Path(store.kubeconfigs["admin"]).read_text()
    else:
        plugin["etcd_endpoints"] = store.url
        pki = {"ca_cert.crt": store.pki.ca.cert, "cert.crt": store.pki.admin.cert, "key.pem": store.pki.admin.key}
        files |= {f"/etc/calico/certs/{name}": path.read_text() for name, path in pki.items()}
    files["/etc/cni/net.d/10-calico.conflist"] = json.dumps({"plugins": [plugin]})
    for path, content in files.items():
        setting.sshd.shell(f"printf %s {shlex.quote(content)} | install -D -m 700 /dev/stdin {path}")


def reflector_role(setting: Setting) -> list[Row]:
    furnish_reflector(setting)
    stock, peer = HERE / "stand_in", "a stand-in for Kubespray's"
    if checkouts := paths_from("KUBESPRAY_DIR"):
        stock, peer = checkouts[-1] / "roles/network_plugin/calico/rr", "stock Kubespray's"
    plays = []
    for number in range(1 + len(setting.rounds(9))):
        plays += [
            play("ours", roles=["calico_route_reflector"], vars={"cluster_id": f"1.0.1.{number}"}),
            play("stock", roles=[str(stock)], vars={"cluster_id": f"1.0.2.{number}"}),
        ]
    # Kubespray has gathered facts by then, so its `service` task need not.
    facts = play("facts", {"ansible.builtin.setup": {"gather_subset": ["!all", "!min", "service_mgr"]}})
    seconds, result = timed(
        setting,
        [facts, *plays],
        bin_dir="/run/bin",
        retry_stagger=5,
        calico_datastore="kdd" if isinstance(setting.small, KubeStore) else "etcd",
        etcd_access_addresses=setting.small.url,
    )
    assert not result.stats[HOST]["rescued"], "the stock role had to retry"
    assert len(result.find("calico_route_reflector :", status="changed")) == len(seconds["ours"])
    return [time_row("The reflector role over ssh", peer, seconds["ours"][1:], seconds["stock"][1:], 0.15)]


def labelling(setting: Setting) -> list[Row]:
    store = setting.small
    names = [node_name(index) for index in range(min(200, setting.small_size))]
    ours, theirs = [], []
    for number in setting.rounds(3):
        definition = [resource("Node", name, labels={"rack": f"ours-{number}"}) for name in names]
        plays = [
            play("connect", {"calico_version_check": store.connection}),
            play("label", {"calico_resource": {**store.connection, "definition": definition, "ordered": False}}),
        ]
        seconds, result = timed(setting, plays)
        assert [outcome["action"] for outcome in result.tasks[-1].result["outcomes"]] == ["updated"] * len(names)
        ours += seconds["label"]
        commands = [setting.peer.command("label", "node", name, f"row={number}", "--overwrite") for name in names]
        theirs.append(sum(setting.run_peer(store, command)[0].wall for command in commands))
    work, peer = f"Labelling {len(names)} Nodes, `ordered: false`", f"{len(names)} runs of `{setting.peer.name} label`"
    return [time_row(work, peer, ours, theirs, 0.1)]
