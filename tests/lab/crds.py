"""The sets of CustomResourceDefinitions that the lab can install."""

import os

import yaml

from .client import Json
from .kinds import CLUSTER_KINDS, CRD_V1, NAMESPACED_KINDS, V3, plural
from .tools import SHARED, UnavailableError

NONE = "none"
MINIMAL = "minimal"
MINIMAL_NATIVE = "minimal-native-v3"
REAL_SETS = ("v3.27.5", "v3.31.5", "v3.32.1", "v3.32.1-native-v3")
SETS = (NONE, MINIMAL, MINIMAL_NATIVE, *REAL_SETS)

_FOLDER = SHARED / "calico/crds"


def default_set() -> str:
    return os.environ.get("TORTIE_CRDS") or ("v3.31.5" if _FOLDER.is_dir() else MINIMAL)


def api_version(crds: str) -> str:
    return V3 if crds.endswith("native-v3") else CRD_V1


def definitions(crds: str) -> list[Json]:
    if crds == NONE:
        return []
    if crds in (MINIMAL, MINIMAL_NATIVE):
        ipam_settings = "IPAMConfig" if crds == MINIMAL else "IPAMConfiguration"
        return [minimal(kind, api_version(crds)) for kind in (*CLUSTER_KINDS, *NAMESPACED_KINDS, ipam_settings)]
    path = _FOLDER / f"{crds}.yaml"
    if not path.is_file():
        raise UnavailableError(f"Calico's own CRDs are not in {path}")
    documents = yaml.load_all(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return [crd for crd in documents if crd and crd["spec"]["group"].endswith("projectcalico.org")]


def minimal(kind: str, group_version: str) -> Json:
    """A definition that stores whatever it is given."""
    group, version = group_version.split("/")
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served: Json = {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    if group_version == V3 and kind == "IPPool":
        served["subresources"] = {"status": {}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural(kind)}.{group}"},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural(kind)},
            "scope": "Namespaced" if kind in NAMESPACED_KINDS else "Cluster",
            "versions": [served],
        },
    }
