"""Calico nodes with real BIRD, in network namespaces that no route leaves."""

from .cluster import BgpCluster
from .confd import Snapshot

__all__ = ["BgpCluster", "Snapshot"]
