"""What Calico's own programs make of a set of resources."""

import random
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from ..client import Json
from ..process import wait_until
from ..store import Store
from . import facts
from .cluster import BgpCluster
from .confd import Snapshot
from .network import Namespace, require_namespaces
from .programs import Confd, Release
from .real_machine import RealMachine, pools
from .relay import Relay

# Long enough for the two ends of a session to collide many times.
_QUIET_SECONDS = 30


def load(store: Store, resources: Iterable[Json]) -> None:
    """Make these, and the lab's pools, all that the datastore holds."""
    store.reset()
    for item in (*pools(), *resources):
        store.put(item)


def sessions_from_confd(release: Release, store: Store) -> list[str]:
    require_namespaces()
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name, "node")
        namespace = stack.enter_context(closing(Namespace(folder)))
        stack.enter_context(closing(Relay(namespace, store.url)))
        confd = Confd(release, namespace, store, folder)
        return sorted(
            line for node in store.names("Node") for line in facts.configured(node, confd.render(node).values())
        )


def gaps_from_bird(release: Release, store: Store, designs: Sequence[list[Json]]) -> list[list[str]]:
    """For each design, who lacks whose routes once no kernel's table moves any more. Node nK is machine K."""
    with ExitStack() as stack:
        clusters = [stack.enter_context(BgpCluster(store, release=release)) for _ in designs]
        for cluster, resources in zip(clusters, designs, strict=True):
            load(store, resources)
            for name, node in Snapshot(resources).nodes.items():
                if node.addresses:
                    machine = cluster.plug(name, int(name[1:]), tuple(node.addresses))
                    assert isinstance(machine, RealMachine)
                    machine.run_as_rendered()
        seen: list[list[str]] = []
        since = time.monotonic()

        def is_quiet() -> bool:
            nonlocal seen, since
            # Left alone, two BIRDs can connect at the same moment again and again. Waking one puts them out of step.
            for cluster in clusters:
                machine = random.choice(list(cluster.machines.values()))
                machine.established(random.choice(list(machine.addresses)))
            if (now := [facts.kernel_gaps(cluster) for cluster in clusters]) != seen:
                seen, since = now, time.monotonic()
            return time.monotonic() - since > _QUIET_SECONDS

        wait_until(is_quiet, "the kernels' tables to settle", 300)
        return seen
