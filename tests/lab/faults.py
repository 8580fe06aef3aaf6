"""What a front end can do with a request instead of relaying it."""

import itertools
import json
from collections.abc import Callable, Mapping

from .client import Json, Reply
from .etcd_store import key
from .front import Exchange, Fault, Request, relay
from .gateway import encode

# HTTP status: Kubernetes' reason, gRPC's code.
_MEANINGS = {
    401: ("Unauthorized", 16),
    403: ("Forbidden", 7),
    429: ("TooManyRequests", 8),
    500: ("InternalError", 13),
    503: ("ServiceUnavailable", 14),
    504: ("Timeout", 4),
}


def reads(request: Request) -> bool:
    return request.is_read


def writes(request: Request) -> bool:
    return request.is_write


def status(code: int, message: str = "injected fault", headers: Mapping[str, str] | None = None) -> Fault:
    """An error in the words of whichever datastore is behind the front end."""
    reason, grpc_code = _MEANINGS[code]
    bodies = {
        "kubernetes": {"kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message},
        "etcdv3": {"error": message, "code": grpc_code, "message": message},
    }
    return lambda exchange: exchange.answer(
        Reply(code, json.dumps(bodies[exchange.server.store.type]).encode()), headers
    )


def reply(code: int, body: bytes, content_type: str = "application/json", **headers: str) -> Fault:
    return lambda exchange: exchange.answer(Reply(code, body, content_type), headers)


def reset(exchange: Exchange) -> None:
    exchange.reset()


def stall(exchange: Exchange) -> None:
    exchange.stall()


def drip(exchange: Exchange) -> None:
    """The headers, then a byte a second."""
    exchange.begin(Reply(200, b""), {"Content-Length": "100000"})
    exchange.stream(itertools.repeat(b" "), pause=1)


def endless(exchange: Exchange) -> None:
    exchange.begin(Reply(200, b""), {"Connection": "close"})
    # Bounded all the same, at four times the memory that a module may use.
    exchange.stream(itertools.chain([b'{"kind": "'], itertools.repeat(b"x" * 2**20, 1024)))


def truncate(exchange: Exchange) -> None:
    """A complete HTTP reply that holds half of the real JSON."""
    real = exchange.forward()
    exchange.answer(Reply(real.status, real.body[: len(real.body) // 2], real.content_type))


def cut(exchange: Exchange) -> None:
    """The connection ends half way through the real reply."""
    real = exchange.forward()
    exchange.begin(real, {"Content-Length": str(len(real.body))})
    exchange.stream([real.body[: len(real.body) // 2]])


def applied_then(fault: Fault, meanwhile: Callable[[], object] = lambda: None) -> Fault:
    """The real server acts on the request, and the client never hears of it."""

    def lose_reply(exchange: Exchange) -> None:
        exchange.forward()
        meanwhile()
        fault(exchange)

    return lose_reply


def applied_then_answered(meanwhile: Callable[[], object]) -> Fault:
    """Something else happens between the real server's acting and the client's hearing of it."""

    def interfere(exchange: Exchange) -> None:
        real = exchange.forward()
        meanwhile()
        exchange.answer(real)

    return interfere


def _etcd_pair(document: Json) -> Json:
    where = key(document["kind"], document["metadata"]["name"])
    return {"key": encode(where), "value": encode(json.dumps(document)), "mod_revision": "1"}


def endless_pages(item: Callable[[int], Json]) -> Fault:
    """Full pages of a list, each with the promise of another. `item` makes the object with that number."""
    numbers = itertools.count()

    def answer(exchange: Exchange) -> None:
        items = [item(number) for number in itertools.islice(numbers, 250)]
        page: Json
        if exchange.server.store.type == "etcdv3":
            pairs = [_etcd_pair(each) for each in items]
            page = {"header": {"revision": "1"}, "kvs": pairs, "more": True}
        else:
            page = {"kind": "List", "metadata": {"continue": str(next(numbers))}, "items": items}
        exchange.answer(Reply(200, json.dumps(page).encode()))

    return answer


def preceded_by(action: Callable[[], object], fault: Fault = relay) -> Fault:
    """Something else happens just before the request arrives."""

    def interfere(exchange: Exchange) -> None:
        action()
        fault(exchange)

    return interfere
