"""Calico's whole configuration in a run of a real Kubespray, with and without the override."""

import json
from collections.abc import Iterator

from lab import UnavailableError, run_playbook
from lab.client import Json
from lab.harmless_kubespray import calico_alone
from lab.inventories import stored_mesh
from lab.kubespray_host import lay_out
from lab.override import OVERRIDE, kubespray_env
from lab.real_kubespray import FACTS, program_for, real_calicoctl
from lab.tools import paths_from

from .nodes import fill, node_name
from .setting import Setting
from .table import Row, time_row
from .tasks import HERE

HOSTS = [node_name(index) for index in range(20)]
CONTROL_PLANE, REFLECTORS = HOSTS[:3], HOSTS[3:5]
ROUTERS = [{"router_id": f"192.0.2.{number}", "as": 65000 + number} for number in (1, 2)]


def inventory_of(variables: Json) -> Json:
    design = {"calico_network_backend": "bird", "calico_vxlan_mode": "Never", "cluster_id": "1.0.0.1"}
    design_of_routers = {"peer_with_router": True, "peers": ROUTERS}
    groups = {"k8s_cluster": HOSTS, "kube_control_plane": CONTROL_PLANE, "etcd": CONTROL_PLANE}
    groups |= {"calico_rr": REFLECTORS, "kube_node": HOSTS[3:]}
    return {
        "all": {"vars": FACTS | design | design_of_routers | variables},
        **{group: {"hosts": dict.fromkeys(hosts)} for group, hosts in groups.items()},
    }


def whole_configuration(setting: Setting) -> Iterator[Row]:
    if not paths_from("KUBESPRAY_DIR"):
        raise UnavailableError("KUBESPRAY_DIR is not set")
    source, folder = paths_from("KUBESPRAY_DIR")[-1], setting.lab.folder / "kubespray"
    tree = calico_alone(source, folder)
    store = setting.emptied()
    variables = setting.sshd.host_vars() | lay_out(store, folder / "etc", HOSTS[0]) | real_calicoctl(store, folder)
    clock = folder / "clock.json"
    callbacks = f"{HERE / 'callbacks'}:{HERE.parent / 'lab/callbacks'}"
    seconds: dict[tuple[str, str], list[float]] = {}
    for number in setting.rounds(3):
        for side, path in (("ours", [OVERRIDE]), ("stock", [])):
            fill(setting.emptied(), len(HOSTS))
            inventory = inventory_of(variables | {"tortie_cache": str(folder / f"cache-{number}")})
            env = kubespray_env(tree, path) | {"BENCH_CLOCK": str(clock), "ANSIBLE_CALLBACK_PLUGINS": callbacks}
            for run in ("first run", "nothing to change"):
                result = run_playbook(tree / "playbooks/calico.yml", inventory, env=env, program=program_for(source))
                result.ok(changed=run == "first run" if path else None)
                assert (stored_mesh(store), len(store.names("BGPPeer"))) == (False, 2 + len(HOSTS) * len(ROUTERS))
                seconds.setdefault((run, side), []).append(sum(map(sum, json.loads(clock.read_text()).values())))
    for run in ("first run", "nothing to change"):
        work = f"Calico's configuration in Kubespray, {len(HOSTS)} hosts over ssh, {run}"
        yield time_row(work, "Stock Kubespray's", seconds[run, "ours"], seconds[run, "stock"], 0.25)
