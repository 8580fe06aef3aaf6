"""Who can log in to the lab's API server with a token, and what each may do."""

from .client import Json

# Identity: (user name, group).
USERS = {
    "admin": ("token-admin", "system:masters"),
    "worker": ("system:serviceaccount:kube-system:calico-cni-plugin", "system:serviceaccounts"),
    "node-reader": ("node-reader", "lab"),
    "peer-writer": ("peer-writer", "lab"),
    "set-writer": ("set-writer", "lab"),
    "nobody": ("nobody", "lab"),
}

_CALICO_GROUPS = ["crd.projectcalico.org", "projectcalico.org"]
_GET_NODES = {"apiGroups": [""], "resources": ["nodes"], "verbs": ["get"]}
RULES = {
    # A Kubespray worker may update a Node's status but not patch it, and may not list Nodes.
    "worker": [
        _GET_NODES,
        {"apiGroups": [""], "resources": ["nodes/status"], "verbs": ["update"]},
        {
            "apiGroups": _CALICO_GROUPS,
            "resources": ["clusterinformations", "ippools", "ipreservations", "ipamblocks"],
            "verbs": ["get", "list", "create", "update", "delete"],
        },
    ],
    "node-reader": [_GET_NODES],
    "set-writer": [_GET_NODES, {"apiGroups": _CALICO_GROUPS, "resources": ["networksets"], "verbs": ["get", "create"]}],
    "peer-writer": [
        _GET_NODES,
        {"apiGroups": _CALICO_GROUPS, "resources": ["bgppeers"], "verbs": ["get", "create", "update"]},
    ],
}


def role_and_binding(identity: str) -> tuple[Json, Json]:
    metadata = {"name": f"lab-{identity}"}
    binding = {
        "metadata": metadata,
        "roleRef": {"kind": "ClusterRole", **metadata},
        "subjects": [{"kind": "User", "name": USERS[identity][0]}],
    }
    return {"metadata": metadata, "rules": RULES[identity]}, binding
