"""Start, fill, read and stop throwaway datastores. STATE is a folder that the lab owns."""

import argparse
import json
import os
import sys
from functools import partial
from pathlib import Path

import yaml

from . import background, crds
from .describe import FILE_NAME, attach
from .leaks import assert_no_secret
from .servers import Lab
from .store import Store

DATASTORES = ("etcd", "kubernetes")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/lab", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("state", type=lambda text: Path(text).resolve(), metavar="STATE")
        if name != "down":
            sub.add_argument(
                "--datastore", choices=DATASTORES, help="only this one (default: $TORTIE_DATASTORES, or both)"
            )
        return sub

    up = command("up", f"start the servers, and print their description, which is also in STATE/{FILE_NAME}")
    up.add_argument("--crds", choices=crds.SETS, help="default: Calico's own where they are at hand, else minimal")
    up.add_argument("--members", type=int, default=1, help="of the etcd cluster")
    up.add_argument("--apiserver-flag", action="append", default=[], metavar="FLAG")
    up.add_argument("--lifetime", type=float, default=1800, metavar="SECONDS", help="stop by itself (default: 1800)")
    command("down", "stop the servers and remove STATE")
    put = command("put", "store projectcalico.org/v3 objects, Nodes included, unchecked")
    put.add_argument("file", help="YAML or JSON: objects or lists of them; - is standard input")
    get = command("get", "print the objects of a kind, by datastore and name")
    get.add_argument("kind", help="spelt exactly, such as BGPPeer")
    command("versions", "print the stored version of every object, by datastore")
    command("reset", "remove every Node and Calico object")
    commands.add_parser("scan", help="fail if standard input holds one of the lab's tokens or a private key")
    return parser.parse_args()


def start(options: argparse.Namespace, lab: Lab) -> dict[str, Store]:
    wanted = (options.datastore or os.environ.get("TORTIE_DATASTORES", "")).split() or DATASTORES
    stores: dict[str, Store] = {}
    if "etcd" in wanted:
        stores["etcd"] = lab.etcd(members=options.members)
    if "kubernetes" in wanted:
        stores["kubernetes"] = lab.kubernetes(options.crds, flags=options.apiserver_flag)
    return stores


def use(options: argparse.Namespace, stores: dict[str, Store]) -> None:
    if options.command == "put":
        text = sys.stdin.read() if options.file == "-" else Path(options.file).read_text()
        for document in filter(None, yaml.safe_load_all(text)):
            for item in document if isinstance(document, list) else [document]:
                for store in stores.values():
                    store.put(item)
    elif options.command == "get":
        kind = options.kind
        found = {key: {name: store.get(kind, name) for name in store.names(kind)} for key, store in stores.items()}
        print(json.dumps(found, indent=2))
    elif options.command == "versions":
        print(json.dumps({key: store.versions() for key, store in stores.items()}, indent=2))
    else:
        for store in stores.values():
            store.reset()


def main() -> None:
    options = parse()
    if options.command == "up":
        background.up(options.state, partial(start, options), options.lifetime)
        print((options.state / FILE_NAME).read_text())
    elif options.command == "down":
        background.down(options.state)
    elif options.command == "scan":
        assert_no_secret(sys.stdin.read(), "the run")
    else:
        running = attach(options.state) if (options.state / FILE_NAME).exists() else {}
        stores = {key: store for key, store in running.items() if options.datastore in (None, key)}
        if not stores:
            raise SystemExit(f"lab: no {options.datastore or 'datastore'} was started in {options.state}")
        use(options, stores)


if __name__ == "__main__":
    main()
