"""A healthy cluster in which tests plant faults, and the Kubernetes objects around it."""

import base64
from contextlib import contextmanager

from lab import resource

RBAC = "/apis/rbac.authorization.k8s.io/v1/namespaces/{}"
ROUTER = {"peerIP": "203.0.113.1", "asNumber": 65500}
SERVICES = {"serviceLoadBalancerIPs": [{"cidr": "198.51.100.0/24"}]}
NO_DEFAULT = {"action": "Reject", "matchOperator": "Equal", "cidr": "0.0.0.0/0"}


def fill(store):
    """Three nodes in a mesh with IP-in-IP, as Kubespray leaves them, and one router behind a filter."""
    store.install_calico()
    for number in (1, 2, 3):
        store.add_node(f"w{number}", ipv4=f"192.0.2.{number}/24", labels={"rack": "a"})
    for document in (
        resource("FelixConfiguration", "default", {"ipipEnabled": True, "vxlanEnabled": False}),
        resource("BGPConfiguration", "default", {"asNumber": 64512, **SERVICES}),
        resource("IPPool", "pods", {"cidr": "10.233.64.0/18", "ipipMode": "Always", "nodeSelector": "has(rack)"}),
        resource("BGPFilter", "no-default", {"importV4": [NO_DEFAULT]}),
        resource("BGPPeer", "tor", {**ROUTER, "nodeSelector": "rack == 'a'", "filters": ["no-default"]}),
    ):
        store.put(document)
    return store


def told(result):
    return [f"{finding['severity']} {finding['code']}" for finding in result["findings"]]


def password(name="bgp", key="tor"):
    return {"secretKeyRef": {"name": name, "key": key}}


@contextmanager
def created(kube, collection, body):
    """The store's reset removes only Nodes and Calico's objects."""
    kube.client.call("POST", collection, body).json()
    try:
        yield
    finally:
        kube.client.call("DELETE", f"{collection}/{body['metadata']['name']}").json()


def secret(kube, value, namespace="kube-system"):
    kube.client.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
    body = {"metadata": {"name": "bgp"}, "data": {"tor": base64.b64encode(value.encode()).decode()}}
    return created(kube, f"/api/v1/namespaces/{namespace}/secrets", body)


@contextmanager
def right_to_read(kube, namespace="kube-system"):
    metadata = {"name": "bgp-passwords"}
    rule = {"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["bgp"], "verbs": ["get", "list", "watch"]}
    binding = {
        "metadata": metadata,
        "roleRef": {"kind": "Role", **metadata},
        "subjects": [{"kind": "ServiceAccount", "name": "calico-node", "namespace": namespace}],
    }
    with (
        created(kube, RBAC.format(namespace) + "/roles", {"metadata": metadata, "rules": [rule]}),
        created(kube, RBAC.format(namespace) + "/rolebindings", binding),
    ):
        yield


def backend(kube, name):
    body = {"metadata": {"name": "calico-config"}, "data": {"calico_backend": name}}
    return created(kube, "/api/v1/namespaces/kube-system/configmaps", body)
