"""calico_node beside other writers."""

from lab import start_module
from lab.churn import Churn


def test_fifty_runs_succeed_against_a_flat_out_writer_who_loses_nothing(store):
    store.add_node("node-1")
    with Churn(store, "node-1") as churn:
        results = [
            store.run(
                "calico_node", name="node-1", route_reflector_cluster_id=f"224.0.0.{run}", labels={f"run-{run}": "done"}
            ).ok(changed=True)
            for run in range(1, 51)
        ]
    node = store.get("Node", "node-1")
    assert node["spec"]["bgp"]["routeReflectorClusterID"] == "224.0.0.50"
    assert {f"run-{run}" for run in range(1, 51)} <= node["metadata"]["labels"].keys()
    assert churn.stored == churn.writes
    assert sum(result["attempts"] for result in results) > 50, "there was no conflict, so nothing was tested"


def test_sixteen_runs_at_once_leave_sixteen_labels(store):
    store.add_node("node-1", kube_labels={})
    wanted = {f"writer-{number}": str(number) for number in range(16)}
    runs = [
        start_module("calico_node", name="node-1", labels={key: value}, **store.connection)
        for key, value in wanted.items()
    ]
    for run in runs:
        run.result().ok(changed=True)
    assert store.get("Node", "node-1")["metadata"]["labels"] == wanted


def test_of_sixteen_runs_with_one_change_exactly_one_reports_it(store):
    store.add_node("node-1")
    runs = [start_module("calico_node", name="node-1", as_number=65001, **store.connection) for _ in range(16)]
    assert sum(run.result().ok()["changed"] for run in runs) == 1
