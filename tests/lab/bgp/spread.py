"""Which node learns which routes, found by following every route over every session."""

from collections.abc import Iterator
from dataclasses import dataclass

from .confd import Session, Snapshot

OUTSIDE = ""


@dataclass(frozen=True)
class Route:
    holder: str
    internal: bool = False
    from_client: bool = False
    cluster_list: frozenset[str] = frozenset()
    as_path: frozenset[int] = frozenset()


class Spread:
    """One address family of a cluster in which no two nodes share an address."""

    def __init__(self, snapshot: Snapshot, family: int) -> None:
        self._snapshot = snapshot
        self.nodes = {name: node for name, node in snapshot.nodes.items() if family in node.addresses}
        self._names = {node.addresses[family]: name for name, node in self.nodes.items()}
        self.outside: dict[str, list[Session]] = {name: [] for name in self.nodes}
        self._towards: dict[tuple[str, str], Session] = {}
        # BIRD starts the first in its file of the sessions to one peer.
        order = ("global", "mesh", "node") if snapshot.is_from_v32 else ("mesh", "global", "node")
        for name in self.nodes:
            for session in sorted(snapshot.sessions(name), key=lambda item: order.index(item.type)):
                if session.family == family and session.address in self._names and not session.astray:
                    self._towards.setdefault((name, self._names[session.address]), session)
                elif session.family == family:
                    self.outside[name].append(session)

    def links(self, name: str) -> Iterator[tuple[str, Session, Session]]:
        for other in self.nodes:
            ours, theirs = self._towards.get((name, other)), self._towards.get((other, name))
            if ours and theirs and (ours.as_number, ours.local_as) == (theirs.local_as, theirs.as_number):
                yield other, ours, theirs

    def isolated(self) -> set[str]:
        return {name for name in self.nodes if not self.outside[name] and not any(self.links(name))}

    def missing_routes(self) -> set[tuple[str, str]]:
        """Each node, with each other whose routes never reach it."""
        return {(name, origin) for origin in self.nodes for name in self.nodes.keys() - self._reach(origin)}

    def _reach(self, origin: str) -> set[str]:
        seen, queue = {Route(origin)}, [Route(origin)]
        while queue:
            fresh = set(self._onward(queue.pop())) - seen
            seen |= fresh
            queue += fresh
        return {route.holder for route in seen}

    def _exports(self, route: Route, session: Session) -> bool:
        if session.client and self.nodes[route.holder].cluster_id in route.cluster_list:
            return False
        return session.as_number != session.local_as or not route.internal or route.from_client or session.client

    def _onward(self, route: Route) -> Iterator[Route]:
        if route.holder == OUTSIDE:
            for name, sessions in self.outside.items():
                yield from (Route(name, item.as_number == item.local_as, item.client) for item in sessions)
            return
        if any(self._exports(route, session) for session in self.outside[route.holder]):
            yield Route(OUTSIDE)
        for other, ours, theirs in self.links(route.holder):
            if ours.as_number != ours.local_as:
                sent = Route(other, as_path=route.as_path | {ours.local_as})
            else:
                reflected = {self.nodes[route.holder].cluster_id} if route.internal else set()
                sent = Route(other, True, theirs.client, route.cluster_list | reflected, route.as_path)
            cluster_loop = theirs.client and self.nodes[other].cluster_id in sent.cluster_list
            as_loop = theirs.local_as in sent.as_path and not theirs.allows_own_as
            if self._exports(route, ours) and not cluster_loop and not as_loop:
                yield sent
