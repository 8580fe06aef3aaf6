"""The restricted rights of a Kubespray worker: it gets Nodes and updates their status, and little else."""

import pytest
import yaml

from lab import crds, identities, operations, run_module

WORKER = "system:serviceaccount:kube-system:calico-cni-plugin"


@pytest.fixture(params=[crds.default_set(), crds.MINIMAL_NATIVE])
def store(request, kube_with):
    return kube_with(request.param)


@pytest.fixture
def worker(seeded):
    return seeded.connection_as("worker")


@pytest.mark.parametrize("name", ["node", "get", "version"])
def test_a_worker_can_configure_its_node_and_read_the_version(store, worker, name):
    operation = operations.ALL[name]
    operation.check(store, operation.run(worker))


def test_a_worker_can_wait_for_the_datastore(worker):
    assert run_module("calico_wait_for_datastore", **worker).ok()["endpoints"][0]["ready"]


def test_a_missing_node_is_not_found_though_near_names_cannot_be_listed(worker):
    run_module("calico_node", name="node-2", as_number=65001, **worker).failure("not_found", "node-2").at_once()


def test_a_forbidden_list_is_never_an_empty_one(worker):
    result = run_module("calico_resource_info", kind="Node", **worker)
    result.failure("forbidden", WORKER, "list", "nodes").at_once()
    assert not result.get("resources")


def test_the_labs_worker_has_no_more_rights_than_kubesprays(shared_dir):
    documents = yaml.safe_load_all((shared_dir / "calico/worker-role.yaml").read_text())
    (role,) = [document for document in documents if document["kind"] == "ClusterRole"]

    def rights(rules):
        return [(rule["resources"], rule["verbs"]) for rule in rules]

    assert rights(identities.RULES["worker"]) == rights(role["rules"])
