"""Throwaway etcd and kube-apiserver on loopback, and helpers that run the modules against them."""

from .describe import attach
from .etcd_store import EtcdStore
from .kube_store import KubeStore
from .leaks import planted
from .modules import Result, run_module, start_module
from .playbooks import PlayResult, run_playbook
from .ports import closed_url, free_port, unreachable_host
from .servers import Lab
from .store import Store, resource
from .tools import LIBRARY, ROOT, SHARED, UnavailableError

__all__ = [
    "LIBRARY",
    "ROOT",
    "SHARED",
    "EtcdStore",
    "KubeStore",
    "Lab",
    "PlayResult",
    "Result",
    "Store",
    "UnavailableError",
    "attach",
    "closed_url",
    "free_port",
    "planted",
    "resource",
    "run_module",
    "run_playbook",
    "start_module",
    "unreachable_host",
]
