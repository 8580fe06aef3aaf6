"""Calico's objects to and from what the Kubernetes API server holds."""

import json
from collections.abc import Mapping

from .client import Json
from .kinds import V3

PREFIX = "projectcalico.org/"
_BGP_ANNOTATIONS = {
    "ipv4Address": "IPv4Address",
    "ipv6Address": "IPv6Address",
    "asNumber": "ASNumber",
    "routeReflectorClusterID": "RouteReflectorClusterID",
    "ipv4IPIPTunnelAddr": "IPv4IPIPTunnelAddr",
}
_SPEC_ANNOTATIONS = {"ipv4VXLANTunnelAddr": "IPv4VXLANTunnelAddr", "vxlanTunnelMACAddr": "VXLANTunnelMACAddr"}


def to_kube_node(node: Json, kube_labels: Mapping[str, str]) -> Json:
    spec = node.get("spec", {})
    bgp = spec.get("bgp", {})
    values = {_BGP_ANNOTATIONS[field]: str(value) for field, value in bgp.items()}
    values |= {name: spec[field] for field, name in _SPEC_ANNOTATIONS.items() if field in spec}
    values |= {part: json.dumps(value) for part in ("labels", "annotations") if (value := node["metadata"].get(part))}
    values |= {"Interfaces": json.dumps(spec["interfaces"])} if "interfaces" in spec else {}
    addresses = [{"type": "InternalIP", "address": bgp["ipv4Address"].split("/")[0]}] if "ipv4Address" in bgp else []
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": node["metadata"]["name"],
            "labels": dict(kube_labels),
            "annotations": {PREFIX + name: value for name, value in values.items()},
        },
        "status": {"addresses": addresses},
    }


def from_kube_node(raw: Json) -> Json:
    values = {name.removeprefix(PREFIX): value for name, value in raw["metadata"].get("annotations", {}).items()}
    bgp = {field: values[name] for field, name in _BGP_ANNOTATIONS.items() if name in values}
    if "asNumber" in bgp:
        bgp["asNumber"] = int(bgp["asNumber"])
    spec = {field: values[name] for field, name in _SPEC_ANNOTATIONS.items() if name in values}
    metadata = {
        "name": raw["metadata"]["name"],
        "labels": {**json.loads(values.get("labels", "{}")), **raw["metadata"].get("labels", {})},
        "annotations": json.loads(values.get("annotations", "{}")),
    }
    return {"apiVersion": V3, "kind": "Node", "metadata": metadata, "spec": spec | ({"bgp": bgp} if bgp else {})}


def from_custom_resource(raw: Json) -> Json:
    metadata = {name: value for name, value in raw["metadata"].items() if name not in ("managedFields", "generation")}
    annotations = dict(metadata.pop("annotations", {}))
    packed = json.loads(annotations.pop(PREFIX + "metadata", "{}"))
    for part, plain in (("labels", metadata.pop("labels", {})), ("annotations", annotations)):
        if merged := {**plain, **packed.get(part, {})}:
            metadata[part] = merged
    return {**raw, "apiVersion": V3, "metadata": metadata}
