"""The action plugin of every module: runs the executable from a cache on the node.

Ansible never pipelines a binary module, and uploads it for every task. Here a warm task is one
remote command, with the module's arguments on its standard input.

It imports no file of the collection, because roles load it through links, outside any.
"""

from __future__ import annotations

import contextlib
import datetime
import fcntl
import hashlib
import importlib.util
import json
import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.executor import module_common
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.utils import unsafe_proxy
from ansible.utils.display import Display

Result = dict[str, Any]

display = Display()

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "library"
RELEASED_ARCHITECTURES = ("x86_64", "aarch64")
TARBALL = "install the collection's release tarball, whose static executables need nothing"
BUILD_PACKAGES = (
    "g++ cmake make dpkg-dev on Debian or Ubuntu; gcc-c++ cmake make libcurl-devel openssl-devel "
    "c-ares-devel libyaml-devel re2-devel fmt-devel json-devel protozero-devel on Fedora or RHEL"
)
MOVE_CACHE = "Set tortie_cache to another folder, or to false to do without the cache."
NO_SPACE = re.compile("No space left|quota exceeded", re.IGNORECASE)
CANNOT_LOAD = re.compile(
    r"error while loading shared libraries|version .\S+ not found|symbol lookup error"
    r"|: not found|required file not found|: No such file or directory"
)
READ_ONLY_MODULE = re.compile("_(info|plan|check|wait_for_datastore|wait|preflight|locate)$")
GUARDS_HOSTS = re.compile("_(resource|policy_info|role_host_firewall|role_config)$")
NODE_GROUPS = ("kube_control_plane", "kube_node", "calico_rr", "etcd")

# ansible-core 2.19 replaced tuples by this class, and stopped taking plain text for a template.
BuiltModule = getattr(module_common, "_BuiltModule", None)

# The scripts that run on the node need POSIX sh and coreutils or BusyBox. They are sent as one line,
# for login shells that can't quote a newline, and reply with "tortie:<answer> <detail>". One that
# gives up reads its input first, so that the sender sees no broken pipe.
ANSWER = re.compile(r"^tortie:([a-z]+) ?(.*?)\r?$", re.MULTILINE)

# Sets $dir from $base. "v1" is the layout: one file for each executable, named by its SHA-256.
LOCATE_CACHE = """
answer() { cat >/dev/null; printf '\\ntortie:%s\\n' "$*"; exit 0; };
uid=$(id -u);
case $base in
  '') if [ -O "$HOME" ]; then dir=$HOME/.tortie/v1-$uid; else dir=/var/tmp/tortie-v1-$uid; fi;;
  /*) dir=$base/v1-$uid;;
  *) dir=$HOME${base#?}/v1-$uid;;
esac;
"""

# Only we and root may be able to change $dir or a folder above it. A sticky folder protects its entries.
CHECK_CACHE = """
[ -L "$dir" ] && answer unsafe "$dir is a symbolic link";
[ -O "$dir" ] || answer unsafe "$dir belongs to another user";
dir=$(cd -P "$dir" && pwd -P) || answer unwritable;
set -- "$dir"; up=$dir;
while [ -n "$up" ]; do up=${up%/*}; set -- "$@" "${up:-/}"; done;
modes=$(stat -c %u:%a "$@") || answer tool stat;
for mode in $modes; do
  case $mode in 0:*|"$uid":*) mode=0${mode#*:};; *) answer unsafe "$1 belongs to another user";; esac;
  [ "$1" = "$dir" ] && [ $((mode & 077)) -ne 0 ] && answer unsafe "$1 is open to other users";
  [ $((mode & 022)) -ne 0 ] && [ $((mode & 01000)) -eq 0 ] && answer unsafe "other users can write to $1";
  shift;
done;
"""

# Needs $system, and $hash and $size if there is an executable for it. A crash can leave a file short.
FIND_EXECUTABLE = f"""
{LOCATE_CACHE}
[ -n "$hash" ] && [ -e "$dir" ] || answer missing "$system";
{CHECK_CACHE}
file=$dir/$hash;
[ -x "$file" ] && [ "$(stat -c %s "$file")" = "$size" ] || answer missing "$system";
printf '\\ntortie:running %s\\n' "$system";
"""

# Hashing would slow a warm task, so only a run that fails, lingers or ignores its input has its file
# checked. That is done through descriptors, since another run may replace or prune the file meanwhile.
BEFORE_RUN = """
damaged() { command -v sha256sum >/dev/null && { sum=$(sha256sum); [ "${sum%% *}" != "$hash" ]; }; };
command exec 3<&0 4<"$file" 5<"$file" || answer missing "$system";
"""

# The input starts with an empty line. If that is still there, the executable can't have written anything.
AFTER_RUN = """
<&3 3<&- 4<&- 5<&- & pid=$!;
(trap 'kill $!; exit' TERM; sleep 5 & wait $!; damaged <&4 && kill -9 $pid) 3<&- >/dev/null 2>&1 & guard=$!;
wait $pid; status=$?; kill $guard 2>/dev/null;
if read -r line; then damaged <&5 && answer broken "$system"; cat >/dev/null;
else [ $status -ne 0 ] && damaged <&5 && answer crashed "$system"; fi;
[ $status -eq 127 ] && [ ! -e "$file" ] && answer missing "$system";
exit $status
"""

# Needs $hash, and the executable on standard input, to be read by $unpack. Keeps it and the two newest others.
INSTALL_EXECUTABLE = f"""
{LOCATE_CACHE}
command -v "${{unpack%% *}}" >/dev/null || answer tool "${{unpack%% *}}";
umask 077; LC_ALL=C; export LC_ALL;
[ -L "$dir" ] || mkdir -p "$dir" || answer unwritable "$dir";
{CHECK_CACHE}
cd "$dir" && part=$(mktemp part.XXXXXX) || answer unwritable "$dir";
trap 'rm -f "$part"' EXIT;
chmod 700 "$part"; [ -x "$part" ] || answer noexec "$dir";
$unpack >"$part" || answer damaged "$dir";
sum=$(sha256sum <"$part") || answer tool sha256sum;
[ "${{sum%% *}}" = "$hash" ] || answer damaged "$dir";
mv -f "$part" "$hash" || answer unwritable "$dir";
ls -t | grep -E '^[0-9a-f]{{64}}$' | grep -v "$hash" | tail -n +3 | xargs rm -f;
find . -name 'part.*' -mmin +60 -exec rm -f {{}} +;
answer installed
"""


class TaskError(Exception):
    """A failure outside the module, reported in the same form as the module's own."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def one_line(script: str) -> str:
    return " ".join(script.split())


def run_scratch(name: str) -> Path:
    """Names a file that all forks of this Ansible run share, and that goes when the run ends."""
    return Path(constants.DEFAULT_LOCAL_TMP, f"tortie-{name}")


def content_hash(executable: Path) -> str:
    """Hashes an executable once in a run: that costs as much as the rest of a warm task."""
    status = executable.stat()
    memo = run_scratch(f"{status.st_dev}-{status.st_ino}-{status.st_size}-{status.st_ctime_ns}")
    with contextlib.suppress(OSError):
        return str(memo.readlink())
    digest = hashlib.sha256(executable.read_bytes()).hexdigest()
    with contextlib.suppress(OSError):
        memo.symlink_to(digest)  # Unlike a file, a link appears with its content in one step.
    return digest


def controller_system() -> str:
    return f"{os.uname().sysname} {os.uname().machine}"


def development_build() -> Path | None:
    path = LIBRARY / "tortie"
    return path if path.is_file() and not path.is_symlink() else None


def find_executables() -> dict[str, Path]:
    """Maps the output of `uname -sm` to the newest executable for such a node."""
    found = {
        "Linux " + path.name.removeprefix("tortie-"): path
        for path in sorted(LIBRARY.glob("tortie-*"))
        if path.is_file()
    }
    development, packaged = development_build(), found.get(controller_system())
    if development and (not packaged or is_older(packaged, development)):
        found[controller_system()] = development
    return found


def is_older(path: Path, other: Path) -> bool:
    return path.stat().st_mtime_ns < other.stat().st_mtime_ns


def executable_for(system: str) -> Path:
    """Finds the executable for a node, and builds it if this is an install from source."""
    if executable := find_executables().get(system):
        return executable
    kernel, _, architecture = system.partition(" ")
    if kernel != "Linux" or not (architecture in RELEASED_ARCHITECTURES or system == controller_system()):
        raise TaskError(
            "unsupported",
            f"Tortie has no executable for this node, which is {system}: the release has them for Linux on "
            "x86_64 and aarch64. Use delegate_to to run the task on such a host, or build Tortie on a Linux "
            f"machine like the node and copy library/tortie from there to {LIBRARY}/tortie-{architecture}.",
        )
    if not (ROOT / "CMakeLists.txt").is_file() or os.uname().sysname != "Linux":
        raise TaskError(
            "unsupported",
            f"{LIBRARY}/tortie-{architecture} is missing, and can't be built here. To get it, {TARBALL}.",
        )
    return build_once(architecture)


def build_once(architecture: str) -> Path:
    executable = LIBRARY / f"tortie-{architecture}"
    failure = run_scratch(f"failed-build-{architecture}")
    try:
        LIBRARY.mkdir(exist_ok=True)
        lock = (LIBRARY / ".build.lock").open("w")
    except OSError as error:
        raise TaskError(
            "config",
            f"Tortie was installed from source and must be built, but {LIBRARY} can't be written: "
            f"{error.strerror}. Run a task once as the user who installed it, or {TARBALL}.",
        ) from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not executable.is_file() and not failure.is_file():
            display.warning(
                f"Tortie was installed from source. Building its {architecture} executable on the controller; "
                "this takes a few minutes, once."
            )
            build = subprocess.run(
                ["bash", str(ROOT / "scripts/build-executable"), "--allow-dynamic", architecture],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
            if not executable.is_file():
                failure.write_bytes(b"\n".join(build.stdout.splitlines()[-15:]))
    if not executable.is_file():
        raise TaskError(
            "config",
            f"Tortie could not build its {architecture} executable on the controller. Install the packages "
            f"that it needs ({BUILD_PACKAGES}), or {TARBALL}. The build said: " + failure.read_text(errors="replace"),
        )
    return executable


def plain_value(value: object) -> object:
    """Converts what YAML or Ansible can put into an argument, but JSON can't hold."""
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if getattr(value, "__ENCRYPTED__", False) or type(value).__name__ == "EncryptedString":
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


def to_json(arguments: Mapping[str, Any]) -> str:
    try:
        return json.dumps(arguments, default=plain_value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise TaskError("invalid_argument", f"The task's arguments can't be sent: {error}. Quote it.") from error


def cache_error(answer: str, detail: str, stderr: str) -> TaskError:
    # ssh's own debugging lines surround the remote command's under -vvv.
    cause = " ".join(line for line in stderr.splitlines() if not line.startswith(("debug", "OpenSSH")))
    if NO_SPACE.search(cause):
        return TaskError("config", f"The disk that holds {detail} on the node is full. Free 10 MB. {MOVE_CACHE}")
    problems = {
        "unsafe": f"Refusing Tortie's cache on the node, because {detail}. Correct or remove that folder.",
        "noexec": f"Tortie's cache on the node, {detail}, is on a file system that is mounted noexec.",
        "unwritable": f"Can't write to Tortie's cache on the node, {detail}: {cause}.",
        "damaged": f"The executable did not reach {detail} on the node intact, and was discarded. Try again."
        + (f" The node said: {cause}." if cause else ""),
        "tool": f"Tortie's cache needs the command {detail} on the node. Install coreutils.",
    }
    return TaskError("config", f"{problems[answer]} {MOVE_CACHE}")


def parse(reply: Result) -> Result:
    """Finds the module's one line of JSON among what the login shell printed."""
    stdout = ANSWER.sub("", reply["stdout"]).strip()
    result = {
        "failed": True,
        "msg": f"The module ended with status {reply['rc']} and no result. See module_stdout and module_stderr.",
        "module_stdout": stdout,
        "module_stderr": reply["stderr"],
        "rc": reply["rc"],
    }
    for line in reply["stdout"].partition("tortie:running")[2].split("\n"):
        if line.startswith("{"):
            with contextlib.suppress(ValueError):
                result = json.loads(line)
    # Text from the datastore must never be taken for a template.
    return result if BuiltModule else dict(unsafe_proxy.wrap_var(result))


def in_doubt(result: Result) -> Result:
    """Corrects the result of a run that followed one which may have done the work."""
    if result.get("changed"):
        return result
    if result.get("failed"):
        return result | {"changed": True}
    message = (
        "The executable in Tortie's cache on the node was damaged, and has been replaced. The datastore is now as "
        "the task asks, but the damaged one may have made that change before it failed. Running it again is safe."
    )
    return result | {"changed": True, "failed": True, "error_kind": "internal", "msg": message}


def checked(result: Result, executable: Path) -> Result:
    """Returns `result`, unless it shows that the node could not start the executable."""
    development = development_build()
    if development and is_older(executable, development):
        display.warning(f"{executable} is older than {development}. Run scripts/package to rebuild it.")
    if "module_stdout" not in result:
        return result
    output = f"{result['module_stdout']}\n{result.get('module_stderr', '')}"
    # Either name is in every line that the shell or the loader prints about the executable.
    names = (content_hash(executable), f"AnsiballZ_{executable.name}")
    cause = next((line.strip() for line in output.splitlines() if any(name in line for name in names)), "")
    if CANNOT_LOAD.search(cause):
        raise TaskError(
            "unsupported",
            f"The node can't load {executable}, which uses the controller's shared libraries ({cause}). Give "
            "the node the same distribution and the packages libcurl4, libssl3, libc-ares2, libre2-9 and libyaml-0-2 "
            f"(libcurl, openssl-libs, c-ares, re2 and libyaml on Fedora or RHEL), or {TARBALL}.",
        )
    if re.search("Permission denied|Operation not permitted", cause):
        raise TaskError(
            "config",
            f"The node refuses to run the executable ({cause}). Its folder is mounted noexec, or a policy "
            "such as fapolicyd forbids it. Set tortie_cache and ansible_remote_tmp to a folder where programs "
            "may run.",
        )
    return result


class ActionModule(ActionBase):
    _executable: Path

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        started = time.monotonic()
        self._supports_async = True  # Older releases overwrite a class attribute.
        result: Result = super().run(tmp, task_vars)
        task_vars = task_vars or {}
        try:
            cache = self._cache_folder(task_vars)
            if any(base.__module__.startswith("ansible_mitogen.") for base in type(self).__mro__):
                result.update(self._run_under_mitogen(cache, task_vars))
            elif cache is None or self._task.async_val or not self._is_pipelining_enabled("new"):
                result.update(self._run_plain(task_vars))
            else:
                result.update(self._run_cached(cache, task_vars))
        except TaskError as error:
            elapsed = round(time.monotonic() - started, 3)
            return {"changed": False, "failed": True, "error_kind": error.kind, "msg": str(error), "elapsed": elapsed}
        return result

    def _arguments(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(self._task.args)
        if arguments.get("src") is not None:
            arguments["src"] = self._carried(arguments["src"])
        return arguments

    def _carried(self, src: object) -> object:
        spec: Any = importlib.util.spec_from_file_location("tortie:sources", ROOT / "plugins/plugin_utils/sources.py")
        sources = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sources)
        try:
            return sources.carry(src, lambda path: self._find_needle("files", path), self._loader)
        except (AnsibleError, OSError, ValueError) as error:
            raise TaskError("invalid_argument", f"src can't be read: {str(error).rstrip('.')}.") from error

    def _is_over_ssh(self) -> bool:
        return re.search("ssh|paramiko", self._connection.transport) is not None

    def _login(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        """How this run reaches its hosts, for the guard against lockouts. Over ssh the module finds out the rest."""
        if self._is_over_ssh():
            return {"is_ssh": True, "ports": [str(self._play_context.port or 22)]}
        groups, hostvars = task_vars.get("groups", {}), task_vars.get("hostvars", {})
        hosts = {name for group in NODE_GROUPS for name in groups.get(group, [])[:1]}
        ports = set()
        for name in hosts or {task_vars.get("inventory_hostname")}:
            with contextlib.suppress(AnsibleError, KeyError):
                ports.add(str(hostvars[name].get("ansible_ssh_port") or hostvars[name].get("ansible_port") or 22))
        return {"is_ssh": False, "ports": sorted(ports)}

    def _update_module_args(
        self, name: str, arguments: dict[str, Any], task_vars: Any, *more: Any, **named: Any
    ) -> None:
        super()._update_module_args(name, arguments, task_vars, *more, **named)
        # A Node's labels can lock out too, but a task for each host can't afford to look at the inventory.
        if GUARDS_HOSTS.search(self._task.action) or self._is_over_ssh():
            arguments["_ansible_tortie_login"] = self._login(task_vars)

    def _run_under_mitogen(self, cache: str | None, task_vars: dict[str, Any]) -> Result:
        """Mitogen finds a module by its name, which gives the documentation. But it always has standard input."""
        if self._task.async_val:
            raise TaskError(
                "unsupported",
                "Tortie's modules can't run with async under Mitogen. Set strategy: linear on the play, or drop async.",
            )
        return self._run_cached(self._make_tmp_path() if cache is None else cache, task_vars)

    def _cache_folder(self, task_vars: dict[str, Any]) -> str | None:
        """Returns the folder that the user chose, "" for the default one, or None for no cache."""
        if self._task.delegate_to:
            task_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, task_vars)
        setting = os.environ.get("TORTIE_CACHE")
        if "tortie_cache" in task_vars:
            templar = self._templar.copy_with_new_env(available_variables=task_vars)
            setting = templar.template(task_vars["tortie_cache"])
        if setting is None or setting == "":
            return ""
        if isinstance(setting, str) and re.match("/|~(/|$)", setting):
            return setting
        try:
            return "" if boolean(setting) else None
        except TypeError as error:
            raise TaskError(
                "invalid_argument",
                f"tortie_cache is {setting!r}. It must be true, false, or a path that starts with / or ~/.",
            ) from error

    def _run_cached(self, cache: str, task_vars: dict[str, Any]) -> Result:
        arguments = self._arguments(task_vars)
        self._update_module_args(self._task.action, arguments, task_vars)
        request = f"\n{to_json(arguments)}".encode()
        writes = not self._task.check_mode and not READ_ONLY_MODULE.search(self._task.action)
        installed = may_have_written = False
        # Runs with other versions can prune what this one has just installed, but hardly again and again.
        for _ in range(4):
            reply = self._low_level_execute_command(self._run_command(cache), in_data=request)
            answers = ANSWER.findall(reply["stdout"])
            if not answers:
                return parse(reply)  # The shell never started; sudo may have refused.
            answer, detail = answers[-1]
            if answer == "running":
                result = parse(reply)
                if installed or reply["rc"] != 0 or "module_stdout" not in result:
                    return checked(in_doubt(result) if may_have_written else result, executable_for(detail))
                answer = "crashed"  # An intact executable never succeeds without a result.
            if answer not in ("missing", "broken", "crashed"):
                raise cache_error(answer, detail, reply["stderr"])
            if answer != "missing":
                display.warning("The executable in Tortie's cache on a node is damaged. Replacing it.")
            may_have_written |= writes and answer == "crashed"
            self._install(cache, executable_for(detail))
            installed = True
        raise TaskError("config", f"The executable doesn't stay intact in Tortie's cache on the node. {MOVE_CACHE}")

    def _run_command(self, cache: str) -> str:
        choices = "".join(
            f"{shlex.quote(system)}) hash={content_hash(path)} size={path.stat().st_size};; "
            for system, path in find_executables().items()
        )
        return (
            f"base={shlex.quote(cache)}; system=$(uname -sm); case $system in {choices}*) hash=;; esac; "
            f"{one_line(FIND_EXECUTABLE + BEFORE_RUN)} "
            f'{self._compute_environment_string()} "$file" - {one_line(AFTER_RUN)}'
        )

    def _install(self, cache: str, executable: Path) -> None:
        display.vvv(f"Installing {executable} in the node's cache", host=self._play_context.remote_addr)
        digest = content_hash(executable)
        # Packed at build time: that halves the upload, and Ansible's default ssh -C is slow on anything else.
        packed = LIBRARY / f"packed/{executable.name}-{digest}.gz"
        uploads = [(packed, "gzip -dc")] if packed.is_file() else []
        for source, unpack in [*uploads, (executable, "cat")]:
            settings = f"base={shlex.quote(cache)}; hash={digest}; unpack='{unpack}'"
            reply = self._low_level_execute_command(
                f"{settings}; {one_line(INSTALL_EXECUTABLE)}", in_data=source.read_bytes()
            )
            answer, detail = next(iter(ANSWER.findall(reply["stdout"])), ("damaged", "the cache"))
            if (answer, detail) != ("tool", "gzip"):
                break
        if answer != "installed":
            raise cache_error(answer, detail, reply["stderr"])

    def _run_plain(self, task_vars: dict[str, Any]) -> Result:
        """Uploads and runs the executable as Ansible does for any binary module."""
        arguments = json.loads(to_json(self._arguments(task_vars)))
        self._executable = executable_for(self._node_system())
        wrap_async = bool(self._task.async_val) and not self._connection.has_native_async
        try:
            result = self._execute_module(module_args=arguments, task_vars=task_vars, wrap_async=wrap_async)
        except AnsibleError as error:
            if not NO_SPACE.search(str(error)):
                raise
            raise TaskError(
                "config",
                "The disk that holds Ansible's temporary folder on the node is full. "
                "Free 10 MB, or set ansible_remote_tmp to another folder.",
            ) from error
        return checked(result, self._executable)

    def _transfer_file(self, local_path: str, remote_path: str) -> Any:
        """A full disk ends an upload with a broken pipe, which Ansible may take for a lost host."""
        try:
            return super()._transfer_file(local_path, remote_path)
        except AnsibleConnectionFailure as error:
            append = f"LC_ALL=C dd if=/dev/zero bs=65536 count=1 >>{shlex.quote(remote_path)}"
            cause = self._low_level_execute_command(append, sudoable=False)["stderr"]
            if NO_SPACE.search(cause):
                raise AnsibleError(cause) from error
            raise

    def _node_system(self) -> str:
        reply = self._low_level_execute_command('echo; echo "tortie:system $(uname -sm)"', sudoable=False)
        answer = ANSWER.search(reply["stdout"])
        if not answer or not answer[2]:
            raise TaskError("unsupported", f"The node has no POSIX shell, or no uname: {reply['stderr'].strip()}")
        return answer[2]

    def _configure_module(self, module_name: str, module_args: Result, task_vars: dict[str, Any]) -> Any:
        """Gives Ansible the node's executable, where it would find the documentation stub."""
        if module_name != self._task.action:
            return super()._configure_module(module_name, module_args, task_vars)
        if BuiltModule:
            module = BuiltModule(b_module_data=b"", module_style="binary", shebang=None, serialization_profile="legacy")
            return module, str(self._executable)
        return "binary", None, b"", str(self._executable)
