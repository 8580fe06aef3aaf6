"""etcd's keys, through its JSON gateway."""

import base64
from dataclasses import dataclass
from functools import cached_property

from .client import Client, Json


def encode(data: str | bytes) -> str:
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


@dataclass(frozen=True)
class Entry:
    value: bytes
    revision: str


class Gateway:
    def __init__(self, client: Client) -> None:
        self.client = client

    @cached_property
    def prefix(self) -> str:
        release = self.client.call("GET", "/version").json()["etcdserver"]
        return {"3.2.": "/v3alpha", "3.3.": "/v3beta"}.get(release[:4], "/v3")

    def call(self, method: str, request: Json) -> Json:
        return self.client.call("POST", f"{self.prefix}/{method}", request).json()

    def get(self, key: str) -> Entry | None:
        return self._range({"key": encode(key)}).get(key)

    def under(self, prefix: str, *, keys_only: bool = False) -> dict[str, Entry]:
        return self._range({**_span(prefix), "keys_only": keys_only})

    def put(self, key: str, value: bytes) -> None:
        self.call("kv/put", {"key": encode(key), "value": encode(value)})

    def swap(self, key: str, revision: str, value: bytes) -> bool:
        """Write only if the key is still at that revision."""
        compare = {"key": encode(key), "target": "MOD", "result": "EQUAL", "mod_revision": revision}
        put = {"request_put": {"key": encode(key), "value": encode(value)}}
        return bool(self.call("kv/txn", {"compare": [compare], "success": [put]}).get("succeeded"))

    def delete(self, key: str) -> None:
        self.call("kv/deleterange", {"key": encode(key)})

    def delete_under(self, prefix: str) -> None:
        self.call("kv/deleterange", _span(prefix))

    def compact(self) -> None:
        """Forget every revision so far."""
        revision = self.call("kv/put", {"key": encode("/lab/compacted")})["header"]["revision"]
        self.call("kv/compaction", {"revision": revision, "physical": True})

    def _range(self, request: Json) -> dict[str, Entry]:
        return {
            base64.b64decode(item["key"]).decode(): Entry(base64.b64decode(item.get("value", "")), item["mod_revision"])
            for item in self.call("kv/range", request).get("kvs", [])
        }


def _span(prefix: str) -> Json:
    return {"key": encode(prefix), "range_end": encode(prefix[:-1] + chr(ord(prefix[-1]) + 1))}
