"""The installed collection's documentation: it is current, ansible-doc shows it, and its examples run."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from lab import ROOT, resource
from lab.inventories import cluster_of
from lab.kubespray_host import lay_out

MODULES = sorted(path.stem for path in ROOT.glob("module_src/modules/calico_*.cpp"))
ROLES = sorted(path.name for path in ROOT.glob("roles/calico_*"))
# The examples of these need BIRD, and run in tests/integration/bgp.
NEED_BIRD = {"calico_bgp_info", "calico_bgp_check", "calico_doctor", "calico_migration"}
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("roles/*/README.md"))]


def yaml_blocks(page):
    return re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.S)


def described(installed, *words):
    return json.loads(installed.tool("ansible-doc", "--json", *words).stdout)


def home_with_kubeconfig(kube, folder):
    (folder / ".kube").mkdir()
    (folder / ".kube/config").symlink_to(kube.kubeconfigs["admin"])
    return {"HOME": str(folder)}


def test_the_generated_files_follow_the_declarations():
    done = subprocess.run([ROOT / "scripts/generate-docs", "--check"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_examples_of_the_modules_run(installed, kube, etcd, tmp_path):
    kube.install_calico()
    kube.add_node("rr1", ipv4="192.0.2.1/24")
    kube.add_node("worker1", ipv4="192.0.2.2/24")
    for store in (kube, etcd):
        store.put(resource("IPPool", "default-pool", {"cidr": "10.233.64.0/18", "blockSize": 26}))
    variables = lay_out(etcd, tmp_path / "etc", "rr1") | {"kube_config_dir": str(tmp_path)}
    (tmp_path / "admin.conf").symlink_to(kube.kubeconfigs["admin"])
    pages = described(installed, *(f"tortie.calico.{name}" for name in MODULES))
    examples = {page["doc"]["module"]: yaml.safe_load(page["examples"]) for page in pages.values()}
    assert sorted(examples) == MODULES
    runnable = sorted(examples.keys() - NEED_BIRD)
    plays = [{"hosts": "rr1", "gather_facts": False, "tasks": examples[name]} for name in runnable]

    run = installed.play(plays, {"calico_rr": {"hosts": {"rr1": variables}}}, env=home_with_kubeconfig(kube, tmp_path))

    ran = {task.action.removeprefix("tortie.calico.") for task in run.ok().tasks if task.status != "skipped"}
    assert ran >= set(runnable)
    assert kube.get("Node", "rr1")["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
    assert kube.names("BGPPeer") == ["reflectors"]


def test_the_examples_of_the_roles_run(installed, kube, tmp_path):
    kube.install_calico()
    inventory = cluster_of("b", kube, tmp_path)
    inventory["all"]["vars"]["ansible_become"] = False
    inventory["all"]["children"]["kube_node"] = {"hosts": {"w1": {}}}
    pages = described(installed, "--type=role", *(f"tortie.calico.{name}" for name in ROLES))
    examples = {
        name.removeprefix("tortie.calico."): [
            play for entry in page["entry_points"].values() for play in yaml.safe_load(entry.get("examples", "[]"))
        ]
        for name, page in pages.items()
    }
    assert sorted(name for name, plays in examples.items() if plays) == ROLES
    plays = [play for block in yaml_blocks("docs/roles.md") for play in yaml.safe_load(block)]
    plays += [play for name in sorted(examples.keys() - NEED_BIRD) for play in examples[name]]

    installed.play(plays, inventory, env=home_with_kubeconfig(kube, tmp_path)).ok(changed=True)

    assert kube.get("Node", "rr1")["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
    assert kube.names("IPPool") == ["default-pool"]
    assert "global-192.0.2.1" in kube.names("BGPPeer")
    assert kube.names("HostEndpoint") == ["cp1-firewall", "rr1-firewall", "w1-firewall"]


def test_the_playbook_of_the_readme_runs(installed, kube):
    kube.add_node("rr1")
    (block,) = yaml_blocks("README.md")
    plays = yaml.safe_load(block.replace("/etc/kubernetes/admin.conf", kube.kubeconfigs["admin"]))

    installed.play(plays, {"kube_control_plane": {"hosts": {"cp1": {}}}}).ok(changed=True)

    assert kube.get("Node", "rr1")["metadata"]["labels"]["reflector"] == "true"
    assert kube.names("BGPPeer") == ["reflectors"]


def test_the_first_tasks_run(installed, kube, tmp_path):
    kube.put(resource("IPPool", "default-pool", {"cidr": "10.233.64.0/18"}))
    plays = [play for block in yaml_blocks("docs/start.md") for play in yaml.safe_load(block)]
    env = home_with_kubeconfig(kube, tmp_path)

    run = installed.play(plays, env=env).ok(changed=True)

    assert run.find("Show them")[0].result["msg"] == ["10.233.64.0/18"]
    assert kube.names("IPReservation") == ["my-first-task"]
    installed.play(plays, env=env).ok(changed=False)


def test_the_doctor_runs_without_ssh_as_its_page_says(installed, kube, tmp_path):
    kube.install_calico()
    (block,) = yaml_blocks("docs/doctor.md")

    run = installed.play(yaml.safe_load(block), env=home_with_kubeconfig(kube, tmp_path)).ok(changed=False)

    assert "Not checked: drift, live sessions." in run.output


def test_ansible_doc_has_each_of_the_roles_variables_and_no_other():
    table = json.loads((ROOT / "plugins/plugin_utils/variables.json").read_text())["variables"]
    prefixes = tuple(f"{role}_" for role in ROLES)
    read = {name for names in table.values() for name in names if name.startswith(prefixes)}
    documented = {
        name
        for file in ROOT.glob("roles/*/meta/argument_specs.yml")
        for entry in yaml.safe_load(file.read_text())["argument_specs"].values()
        for name in entry["options"]
    }
    assert documented - {"calico_connection"} == read | {"calico_on_harm"}


def test_the_roles_hold_no_jinja_blocks():
    files = [file for folder in ("roles", "playbooks", "kubespray") for file in (ROOT / folder).rglob("*.yml")]
    assert len(files) > 50
    assert [file for file in files if "{%" in file.read_text()] == []


def test_the_playbook_of_the_peering_page_is_the_one_that_molecule_runs():
    (block,) = yaml_blocks("docs/peering.md")
    assert yaml.safe_load(block) == yaml.safe_load(Path(ROOT, "molecule/peering/converge.yml").read_text())
