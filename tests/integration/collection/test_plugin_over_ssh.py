"""The action plugin against a real sshd. One playbook for each release of Ansible runs every case."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field

import pytest
import yaml

from lab import Lab, planted
from lab.releases import RELEASES, ansible_program
from lab.sshd import Sshd

PROBE = {"tortie.calico.calico_host_info": {"paths": ["/etc/passwd", "/etc/shadow/no", "/absent"]}}
OLD = [digit * 64 for digit in "1234"]
SLOW = {"ansible_ssh_executable": "{{ clients }}/slow"}


@dataclass
class Case:
    """A task that runs on a host of its own, after `prepare` has run on the node as root."""

    variables: dict = field(default_factory=dict)
    keywords: dict = field(default_factory=dict)
    prepare: str = ""
    user: str = "admin"


def cache_at(folder, prepare="", **more):
    return Case({"tortie_cache": folder, **more}, prepare=prepare)


def own(folder, mode=700):
    return f"install -d -o admin -m {mode} {folder}"


WORKING = {
    "cold": Case(),
    "warm": Case(),
    "become": Case(keywords={"become": True}),
    "become_with_password": Case(keywords={"become": True, "become_user": "admin"}, user="prompted"),
    "become_unprivileged": Case(keywords={"become": True, "become_user": "service"}),
    "become_homeless": Case(keywords={"become": True, "become_user": "homeless"}),
    "delegated": Case({"tortie_cache": "/run/noexec"}, {"delegate_to": "delegate"}),
    "moved": cache_at("{{ odd }}", odd='~/it\'s a "$(folder)"'),
    "shared_folder": cache_at("/var/tmp"),
    "through_a_link": cache_at("/run/link", f"{own('/run/target')}; ln -s target /run/link"),
    "without_gzip": cache_at("~/unpacked", ansible_shell_executable="/run/bare/sh"),
    "turned_off": cache_at(False),
    "turned_off_in_text": cache_at("no"),
    "no_pipelining": cache_at("~/unused", ansible_pipelining=False),
    "async": Case(
        {"tortie_cache": "~/unused", "ansible_python_interpreter": "/usr/bin/python3"}, {"async": 120, "poll": 1}
    ),
    "cut_short": cache_at(
        "/run/short", own("/run/short/v1-60001") + "; install -o admin /dev/null /run/short/v1-60001/$hash"
    ),
    "zeroed": cache_at(
        "/run/zero",
        own("/run/zero/v1-60001")
        + "; cd /run/zero/v1-60001; install -o admin /dev/null $hash; truncate -s $size $hash",
    ),
    "pruned": cache_at(
        "/run/old",
        f"{own('/run/old/v1-60001')}; cd /run/old/v1-60001; touch part.recent; touch -d '2 hours ago' part.left notes;"
        + ";".join(f"touch -d '{name[0]} days ago' {name}" for name in OLD),
    ),
}
REFUSED = {
    "owned_by_another": (
        cache_at("/run/a", "install -d -o service -m 777 /run/a/v1-60001"),
        "/run/a/v1-60001 belongs to another user",
    ),
    "open_to_others": (cache_at("/run/b", own("/run/b/v1-60001", 755)), "/run/b/v1-60001 is open to other users"),
    "parent_is_anothers": (
        cache_at("/run/c/in", f"install -d -o service /run/c; {own('/run/c/in')}"),
        "/run/c belongs to another user",
    ),
    "parent_is_writable": (cache_at("/run/d", own("/run/d", 775)), "other users can write to /run/d."),
    "linked_below_a_writable_folder": (
        cache_at("/run/e", f"install -d -m 777 /run/open; {own('/run/open/e')}; ln -s open/e /run/e"),
        "other users can write to /run/open.",
    ),
    "is_a_link": (
        cache_at("/run/f", f"mkdir /run/f; {own('/run/f/real')}; ln -s real /run/f/v1-60001"),
        "is a symbolic link",
    ),
    "unwritable": (cache_at("/run/g"), "Permission denied"),
    "noexec": (cache_at("/run/noexec"), "mounted noexec"),
    "full": (cache_at("/run/small"), "is full"),
    "damaged_upload": (
        cache_at("~/damaged", ansible_shell_executable="/run/lossy/sh"),
        "did not reach /run/home/admin/damaged/v1-60001 on the node intact",
    ),
    "plain_noexec": (cache_at(False, ansible_remote_tmp="/run/noexec/tmp"), "ansible_remote_tmp"),
    "plain_full": (cache_at(False, ansible_remote_tmp="/run/small/tmp"), "is full"),
    "plain_full_and_slow": (cache_at(False, ansible_remote_tmp="/run/small/tmp", **SLOW), "is full"),
    "forbidden_with_a_long_request": (
        Case(
            {"ansible_shell_executable": "/run/strict/sh", **SLOW},
            {"tortie.calico.calico_host_info": {"paths": ["{{ 'x' * 8000000 }}"]}},
        ),
        "refuses to run the executable",
    ),
}
CUT_OFF = Case(
    {"tortie_cache": False, "ansible_ssh_executable": "{{ clients }}/cut", "ansible_ssh_transfer_method": "piped"},
    {"ignore_unreachable": True},
)
# Ansible takes a broken pipe for a lost host if ssh outlives it by a millisecond, as on a busy controller.
CLIENTS = {
    "slow": 'ssh "$@"; status=$?; exec <&-; sleep 0.2; exit $status',
    "cut": 'case $* in *"dd of="*) exec <&-; sleep 0.2; exit 255;; esac; exec ssh "$@"',
}
# A shell that loses the first bytes of an upload.
LOSSY_SHELL = """
mkdir /run/lossy
echo '#!/bin/sh
case $2 in *sha256sum*) tail -c +10 | /bin/sh "$@";; *) exec /bin/sh "$@";; esac' >/run/lossy/sh
chmod 755 /run/lossy/sh
"""
# A shell that finds only what the cache can't do without.
BARE_SHELL = """
mkdir /run/bare
for tool in cat chmod find grep id ls mkdir mktemp mv rm sha256sum sleep stat tail uname xargs; do
    ln -s "$(command -v $tool)" /run/bare
done
printf '#!/bin/sh\\nPATH=/run/bare exec /bin/sh "$@"' >/run/bare/sh
chmod 755 /run/bare/sh
"""
# A shell that fails to start the executable, as under fapolicyd.
STRICT_SHELL = """
mkdir /run/strict
cat >/run/strict/sh <<'END'
#!/bin/sh
deny='deny() { echo "$1: Operation not permitted" >&2; return 126; }'
exec /bin/sh -c "$deny; $(printf %s "$2" | sed 's/"$file" - /deny &/')"
END
chmod 755 /run/strict/sh
"""
CASES = WORKING | {name: case for name, (case, _) in REFUSED.items()} | {"cut_off": CUT_OFF}
CROWD = [f"crowd{number}" for number in range(12)]


def play(name, task, hosts=None):
    return {"hosts": hosts or name, "gather_facts": False, "tasks": [{"name": name, "ignore_errors": True, **task}]}


class Run:
    def __init__(self, collection, release, lab):
        self.node = lab.keep(Sshd(lab.folder / "sshd"))
        self.etcd = lab.etcd()
        self.etcd.add_node("n1")
        executable = (collection.root / f"library/tortie-{os.uname().machine}").read_bytes()
        self.hash = hashlib.sha256(executable).hexdigest()
        preparations = [LOSSY_SHELL, BARE_SHELL, STRICT_SHELL, *(case.prepare for case in CASES.values())]
        self.node.shell("\n".join([f"hash={self.hash} size={len(executable)}", *preparations]))
        for name, script in CLIENTS.items():
            (lab.folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (lab.folder / name).chmod(0o755)
        (lab.folder / "password").write_text(planted())
        vault = ["--vault-password-file", str(lab.folder / "password")]
        encrypt = [ansible_program(release, "ansible-vault"), "encrypt_string", *vault, "from-the-vault"]
        vaulted = collection.tool(*encrypt).stdout.split("|", 1)[1].replace(" ", "").strip()
        playbook = lab.folder / "playbook.yml"
        text = yaml.safe_dump(self._plays()).replace("VAULTED", "!vault " + json.dumps(vaulted))
        playbook.write_text(text.replace("UNQUOTED_DATE", "2026-01-31"))
        self.result = collection.play(
            playbook,
            self._inventory(),
            release=release,
            args=["-vvvv", "-f12", "-e", f"clients={lab.folder}", *vault],
            env={"TORTIE_CACHE": ""},
        ).ok()

    def _inventory(self):
        def host(user, **variables):
            return {**self.node.host_vars(user), "ansible_python_interpreter": "/no/python", **variables}

        hosts = {name: host(case.user, **case.variables) for name, case in CASES.items()}
        hosts |= {name: host("admin", tortie_cache="~/crowd") for name in CROWD}
        hosts |= {"delegate": host("service", tortie_cache="~/{{ inventory_hostname }}"), "root": host("root")}
        fast = "-o ControlMaster=auto -o ControlPersist=60s"
        return {
            "all": {"hosts": hosts, "vars": {"ansible_become_password": self.node.password, "ansible_ssh_args": fast}}
        }

    def _plays(self):
        pki = self.etcd.pki
        environment = {
            "ETCD_ENDPOINTS": self.etcd.url,
            "ETCD_CA_CERT_FILE": str(pki.ca.cert),
            "ETCD_CERT_FILE": str(pki.admin.cert),
            "ETCD_KEY_FILE": str(pki.admin.key),
        }

        def label(labels, **keywords):
            return {"tortie.calico.calico_node": {**self.etcd.connection, "name": "n1", "labels": labels}, **keywords}

        on_root = {
            "environment": {"tortie.calico.calico_version_check": {}, "environment": environment},
            "check_mode": label({"checked": "x"}, check_mode=True, diff=True),
            "no_log": label({"quiet": "not-for-the-log"}, no_log=True),
            "hidden": label({"quiet": None}, no_log=True),
            "yaml_values": label({"vault": "VAULTED", "day": "UNQUOTED_DATE"}),
            "yaml_values_plain": label({"plain-vault": "VAULTED"}, vars={"tortie_cache": False}),
            "secret": {"tortie.calico.calico_node": {"etcd_password": planted(), "name": "n1", "timeout": "soon"}},
            "secret_plain": {
                "tortie.calico.calico_node": {"etcd_password": planted(), "name": "n1", "timeout": "soon"},
                "vars": {"tortie_cache": False},
            },
        }
        return [
            *(play(name, {**PROBE, **case.keywords}) for name, case in CASES.items()),
            play("crowd", PROBE, CROWD),
            *(play(name, task, "root") for name, task in on_root.items()),
        ]

    def outcome(self, name):
        (task,) = [task for task in self.result.tasks if task.name == name]
        return task.result

    def calls(self, name):
        section = self.result.output.split(f"TASK [{name}]")[1].split("\nPLAY ")[0]
        return re.findall(r"SSH: EXEC (\w+)", section)

    def listing(self, folder):
        return self.node.shell(f"find {folder} -printf '%P %u %m\\n' | sort").splitlines()


@pytest.fixture(scope="module", params=RELEASES)
def run(request, installed, tmp_path_factory, pki):
    if os.geteuid() != 0:
        pytest.skip("only root can make a node with its own users and mounts")
    with Lab(tmp_path_factory.mktemp("ssh"), pki) as lab:
        yield Run(installed, request.param, lab)


@pytest.mark.parametrize("name", WORKING)
def test_the_module_runs_on_a_node_without_python(run, name):
    assert run.outcome(name).get("existing") == ["/etc/passwd"], run.outcome(name)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_says_what_is_wrong_and_what_to_do(run, name):
    result = run.outcome(name)
    assert (result["changed"], result.get("error_kind")) == (False, "config"), result
    assert REFUSED[name][1] in result["msg"]
    assert re.search("[Ss]et (tortie_cache|ansible_remote_tmp)", result["msg"])


def test_an_upload_that_is_cut_off_with_room_on_the_disk_is_a_lost_host(run):
    assert run.outcome("cut_off").get("unreachable"), run.outcome("cut_off")


def test_a_warm_task_is_one_ssh_call(run):
    assert run.calls("cold") == ["ssh"] * 3
    assert run.calls("warm") == ["ssh"]


def test_only_a_node_without_gzip_needs_a_second_upload(run):
    assert run.calls("without_gzip") == ["ssh"] * 4


@pytest.mark.parametrize(
    ("folder", "user"),
    [
        ("/run/home/admin/.tortie/v1-60001", "admin"),
        ("/run/home/root/.tortie/v1-0", "root"),
        ("/run/home/service/.tortie/v1-60003", "service"),
        ("/var/tmp/tortie-v1-60004", "homeless"),
        ("/run/home/service/delegate*/v1-60003", "service"),
        ("/run/home/admin/it*folder*/v1-60001", "admin"),
        ("/var/tmp/v1-60001", "admin"),
        ("/run/home/admin/crowd/v1-60001", "admin"),
    ],
)
def test_the_cache_is_private_to_the_user_who_runs_the_module(run, folder, user):
    assert run.listing(folder) == [f" {user} 700", f"{run.hash} {user} 700"]


@pytest.mark.parametrize("name", ["turned_off", "turned_off_in_text", "no_pipelining", "async"])
def test_the_plain_protocol_uploads_for_the_task_and_leaves_nothing(run, name):
    assert "sftp" in run.calls(name)
    assert run.node.shell("find /run/home/admin -name unused -o -name 'AnsiballZ_tortie*'") == ""


def test_a_failed_install_leaves_no_file(run):
    assert run.node.shell("find /run/[a-f] /run/open /run/noexec /run/small /run/home/admin/damaged -type f") == ""


def test_pruning_keeps_the_two_newest_others_and_what_is_not_ours(run):
    left = {line.split(" ")[0] for line in run.listing("/run/old/v1-60001")}
    assert left == {"", run.hash, OLD[0], OLD[1], "part.recent", "notes"}


def test_many_forks_fill_one_cold_cache(run):
    assert sorted(task.host for task in run.result.find("crowd", status="ok")) == sorted(CROWD)


def test_the_tasks_environment_reaches_the_module(run):
    assert run.outcome("environment")["connection"]["endpoint"] == run.etcd.url


def test_check_mode_predicts_with_a_diff(run):
    assert run.outcome("check_mode")["changed"]
    assert "checked" in json.dumps(run.outcome("check_mode")["diff"])
    assert "checked" not in run.etcd.get("Node", "n1")["metadata"]["labels"]


def test_no_log_hides_arguments_and_results(run):
    assert run.outcome("no_log")["changed"]
    assert "not-for-the-log" not in run.result.output


def test_inline_vault_values_and_dates_arrive_as_text(run):
    labels = run.etcd.get("Node", "n1")["metadata"]["labels"]
    assert (labels["vault"], labels["plain-vault"], labels["day"]) == ("from-the-vault", "from-the-vault", "2026-01-31")


@pytest.mark.parametrize("name", ["secret", "secret_plain"])
def test_arguments_reach_the_module_but_no_command_line(run, name):
    # At this verbosity Ansible prints every command line, and the lab has scanned all of it for the password.
    assert run.calls(name)
    assert "timeout" in run.outcome(name)["msg"]
    assert "_ansible_module_name" not in run.result.output
