"""Releases and node removals, killed between their writes, while another writer uses the same blocks."""

import itertools
import json
import queue
import random
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import faults, resource, start_module
from lab.allocator import Allocator, Pods, allocated, assert_consistent, pod_notes, tunnel_notes
from lab.ipam import put_controllers_configuration
from lab.tools import paths_from

POOLS = {"four": ("10.244.0.0/24", 29), "six": ("fd00:2::/120", 125)}
NODES = ["w1", "w2", "w3"]


class Library:
    """Calico's own IPAM, in the program that docs/ipam.md describes."""

    def __init__(self, process):
        self.process = process

    def ask(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert not answer["error"]
        return answer["addresses"]

    def allocate(self, handle, notes):
        return self.ask(do="allocate", handle=handle, node=notes["node"], notes=notes)

    def free(self, handle):
        self.ask(do="free", handle=handle)


class Workload:
    """Starts and stops pods, and lets nodes come and go. An operation allocates or gives up one address."""

    def __init__(self, store, allocator):
        self.store, self.allocator, self.pods = store, allocator, Pods(store)
        self.chance, self.numbers = random.Random(1), itertools.count()
        self.live, self.running = {}, {}
        self.gone_nodes = queue.SimpleQueue()
        self.operations = 0

    def take(self, handle, notes):
        addresses = self.allocator.allocate(handle, notes)
        assert not self.live.keys() & addresses, "an address was given twice"
        self.live |= dict.fromkeys(addresses, handle)
        self.operations += len(addresses)
        return addresses

    def give_up(self, handle):
        before = len(self.live)
        self.live = {address: holder for address, holder in self.live.items() if holder != handle}
        self.operations += before - len(self.live)

    def start(self, node):
        name = f"pod-{next(self.numbers)}"
        self.pods.start(name, node)
        self.pods.report(name, node, self.take(name, pod_notes(node, name)))
        self.running[name] = node

    def stop(self, name, *, leak):
        self.give_up(name)
        del self.running[name]
        self.pods.stop(name)
        # By now it is a leak, so that both writers may be freeing it.
        if not leak:
            self.allocator.free(name)

    def assert_nothing_lost(self):
        assert self.live.items() - allocated(self.store).items() == set(), "a live address was freed"

    def visit(self):
        node = f"guest-{next(self.numbers)}"
        self.store.add_node(node, ipv4=None)
        self.take(f"tunnel-{node}", tunnel_notes(node))
        self.start(node)
        self.start(self.chance.choice(NODES))
        self.assert_nothing_lost()
        for name in [name for name, place in self.running.items() if place == node]:
            self.stop(name, leak=True)
        self.give_up(f"tunnel-{node}")
        if self.store.type == "kubernetes":
            self.store.delete("Node", node)
        self.gone_nodes.put(node)

    def run(self, operations, cancelled):
        while self.operations < operations and not cancelled.is_set():
            for _ in range(12):
                self.start(self.chance.choice(NODES))
            self.visit()
            for name in self.chance.sample(sorted(self.running), max(0, len(self.running) - 8)):
                self.stop(name, leak=self.chance.random() < 0.3)


def run_until_killed(front, writes, module, **arguments):
    """Whether the module was killed, which happens once that many of its writes are stored."""
    started, count = queue.SimpleQueue(), itertools.count(1)

    def kill(exchange):
        started.get().process.kill()
        exchange.reset()

    front.rules.clear()
    front.inject(faults.applied_then(kill), lambda request: request.is_write and next(count) == writes)
    run = start_module(module, **arguments, **front.connection, verbosity=0)
    started.put(run)
    with run.process:
        output, _ = run.process.communicate(timeout=150)
    assert run.process.returncode in (0, -9), output
    return run.process.returncode != 0


def churn(store, front, allocator, operations):
    store.install_calico()
    for name, (cidr, size) in POOLS.items():
        store.put(resource("IPPool", name, {"cidr": cidr, "blockSize": size, "vxlanMode": "Always"}))
    for number, node in enumerate(NODES, 1):
        store.add_node(node, ipv4=f"192.0.2.{number}/24")
    workload, chance, cancelled = Workload(store, allocator), random.Random(2), threading.Event()
    release = {"leaked": True, "min_age": 0}
    kills = 0
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(workload.run, operations, cancelled)
        try:
            while not other.done() or not workload.gone_nodes.empty():
                try:
                    removal = {"name": workload.gone_nodes.get(timeout=1), "state": "absent"}
                except queue.Empty:
                    continue
                for module, arguments in (("calico_node", removal), ("calico_ipam_release", release)):
                    kills += run_until_killed(front, chance.randint(1, 6), module, **arguments)
                    store.run(module, **arguments, verbosity=0).ok()
        finally:
            cancelled.set()
        other.result()

    store.run("calico_ipam_release", **release).ok()
    store.run("calico_ipam_release", **release).ok(changed=False)
    assert kills >= operations // 500
    assert allocated(store) == workload.live
    assert_consistent(store)
    assert store.names("Node") == NODES
    assert [node["name"] for node in store.run("calico_ipam_info")["nodes"]] == NODES
    return workload


def test_no_live_address_is_freed_or_given_twice(store, front_for):
    allocator = Allocator(store, [cidr for cidr, _ in POOLS.values()])
    churn(store, front_for(store), allocator, 10_000 if store.type == "etcdv3" else 1_000)


def test_the_same_beside_calicos_own_library(store, front_for, calicoctl, kube):
    programs = paths_from("CALICO_IPAM")
    if not programs:
        pytest.skip("CALICO_IPAM is not set")
    env = {**store.calicoctl_env, "CALICO_K8SCLIENTQPS": "1000"}
    with subprocess.Popen(programs[0], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        workload = churn(store, front_for(store), Library(process), 10_000 if store.type == "etcdv3" else 1_000)

    put_controllers_configuration(store)
    report = calicoctl.ok(store, "ipam", "check", "--show-problem-ips", f"--kubeconfig={kube.kubeconfigs['admin']}")
    assert re.search(r"IPAM blocks record (\d+) allocations", report)[1] == str(len(workload.live)), report
    assert "found 0 problems" in report, report
