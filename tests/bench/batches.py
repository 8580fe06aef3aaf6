"""Measurements of one large batch over a slow link, without Ansible."""

from lab import Store, resource
from lab.client import Json

from .link import Link
from .nodes import node_address, node_name
from .setting import Setting
from .table import Row, time_row

ROUND_TRIP = 0.020
OVER_THE_LINK = f"over a link of {ROUND_TRIP * 1000:.0f} ms"


def peers(count: int) -> list[Json]:
    return [
        resource("BGPPeer", f"peer-{n}", {"node": node_name(n), "peerIP": node_address(n + 1), "asNumber": 65001})
        for n in range(count)
    ]


def write(setting: Setting, store: Store, link: Link, action: str, *, ordered: bool) -> float:
    """The seconds that it takes to bring every peer about, each by that action."""
    definition = peers(setting.objects)
    cost, result = setting.run_module(store, "calico_resource", via=link.url, definition=definition, ordered=ordered)
    assert [outcome["action"] for outcome in result["outcomes"]] == [action] * setting.objects
    assert len(store.versions()) == setting.objects
    return cost.wall


def unchanged(setting: Setting) -> list[Row]:
    store = setting.emptied()
    ours, listings = [], []
    with Link(store.url, ROUND_TRIP) as link:
        write(setting, store, link, "created", ordered=False)
        before = store.versions()
        for _ in setting.rounds(5):
            ours.append(write(setting, store, link, "unchanged", ordered=True))
            cost, result = setting.run_module(store, "calico_resource_info", via=link.url, kind="BGPPeer")
            assert len(result["resources"]) == setting.objects
            listings.append(cost.wall)
    assert store.versions() == before
    return [time_row(f"{setting.objects:,} unchanged objects {OVER_THE_LINK}", "Tortie's listing", ours, listings, 3)]


def new(setting: Setting) -> list[Row]:
    overlapped, in_turn = [], []
    with Link(setting.emptied().url, ROUND_TRIP) as link:
        for _ in setting.rounds(1):
            overlapped.append(write(setting, setting.emptied(), link, "created", ordered=False))
            in_turn.append(write(setting, setting.emptied(), link, "created", ordered=True))
    assert min(in_turn) > setting.objects * ROUND_TRIP, "the link did not delay each request"
    work = f"{setting.objects:,} new objects {OVER_THE_LINK}, `ordered: false`"
    return [time_row(work, "Tortie, one request after another", overlapped, in_turn, 0.15)]
