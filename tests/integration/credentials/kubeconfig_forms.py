"""49 kubeconfigs as tools write them and people edit them, each with the identity that it logs in as."""

import json
import sys
import textwrap

from lab.gateway import encode

# Both may get a Node and neither may list them, so the server's refusal of a list names who we are.
CERT_USER = "node-reader"
TOKEN_USER = "system:serviceaccount:kube-system:calico-cni-plugin"

ACCEPTED = {
    **dict.fromkeys(
        """kubeadm-admin kubeadm-kubelet-combined-pem k3s kops-cert-and-basic-auth exec-v1-client-cert
        minikube-extensions relative-paths cert-and-token impersonation tls-server-name proxy-url server-trailing-slash
        crlf utf8-bom utf16-bom anchors-and-merge-key base64-literal-block yaml11-boolean second-document duplicate-key
        unknown-field no-kind-or-api-version list-split list-missing-and-empty""".split(),  # noqa: SIM905
        CERT_USER,
    ),
    **dict.fromkeys(
        """calico-cni calico-cni-insecure calico-node-quoted-no-newline eks-exec-v1beta1 gke-exec-folded-hint
        rancher-prefix-backslash-wrapped json json-tab-indented yaml-flow token-file-relative token-file-and-stale-token
        list-first-wins""".split(),  # noqa: SIM905
        TOKEN_USER,
    ),
}
# kubectl rejects these. Each gives who we must be if we accept it, or else a word that the message must hold.
REJECTED = {
    "bracketed-ipv4": (TOKEN_USER, None),
    "server-no-scheme": (CERT_USER, "scheme"),
    "tls-server-name-wrong": (None, "wrong.test"),
    "exec-v1-no-interactive-mode": (TOKEN_USER, "interactiveMode"),
    "exec-v1alpha1": (TOKEN_USER, "v1alpha1"),
    "auth-provider-gcp": (None, "auth-provider"),
    "base64-folded-block": (CERT_USER, "base64"),
    "quoted-boolean": (CERT_USER, "insecure-skip-tls-verify"),
    "numeric-name": (CERT_USER, "name"),
    "duplicate-user-name": (None, "test"),
    "no-current-context": (CERT_USER, "context"),
    "ca-and-insecure": (CERT_USER, "insecure-skip-tls-verify"),
    "ca-file-and-data": (CERT_USER, "certificate-authority"),
}

PLUGIN = f"""#!{sys.executable} -I
import json, os, pathlib
version = json.loads(os.environ["KUBERNETES_EXEC_INFO"])["apiVersion"]
status = json.loads(pathlib.Path(__file__).with_name(os.environ.get("STATUS", "token.json")).read_text())
print(json.dumps({{"apiVersion": version, "kind": "ExecCredential", "status": status}}))
"""


def write_forms(folder, kube, prefixed_url, proxy_url):
    """Return each form's KUBECONFIG value."""
    user = kube.pki.issue(CERT_USER)
    ca_pem, cert_pem, key_pem = (path.read_text() for path in (kube.pki.ca.cert, user.cert, user.key))
    token = kube.tokens["worker"]
    side_files = {
        "ca.crt": ca_pem,
        "user.crt": cert_pem,
        "user.key": key_pem,
        "both.pem": cert_pem + key_pem,
        "token": token + "\n",
        "plugin": PLUGIN,
        "token.json": json.dumps({"token": token}),
        "cert.json": json.dumps({"clientCertificateData": cert_pem, "clientKeyData": key_pem}),
    }
    for name, text in side_files.items():
        (folder / name).write_text(text)
    (folder / "plugin").chmod(0o700)

    values = {}
    for form, content in forms(folder, kube, user, prefixed_url, proxy_url).items():
        parts = content if isinstance(content, list) else [content]
        paths = [folder / f"{form}.{index}.conf" for index in range(len(parts))]
        for path, part in zip(paths, parts, strict=True):
            if part is not None:
                path.write_bytes(part.encode() if isinstance(part, str) else part)
        values[form] = ":".join(map(str, paths))
    return values


def inline(pair):
    return (
        f"client-certificate-data: {encode(pair.cert.read_bytes())}\nclient-key-data: {encode(pair.key.read_bytes())}"
    )


def plugin(version, extra=""):
    return f"exec:\n  apiVersion: client.authentication.k8s.io/{version}\n  command: ./plugin\n{extra}"


def forms(folder, kube, user_pair, prefixed_url, proxy_url):
    url, token, cert = kube.url, kube.tokens["worker"], inline(user_pair)
    ca64 = encode(kube.pki.ca.cert.read_bytes())
    ca = f"certificate-authority-data: {ca64}"

    def config(server=url, cluster=ca, user=cert, name="test"):
        return (
            f"apiVersion: v1\nclusters:\n- cluster:\n{textwrap.indent(cluster, '    ')}\n    server: {server}\n"
            f"  name: {name}\ncontexts:\n- context:\n    cluster: {name}\n    user: {name}\n  name: {name}\n"
            f"current-context: {name}\nkind: Config\npreferences: {{}}\nusers:\n- name: {name}\n  user:\n"
            f"{textwrap.indent(user, '    ')}\n"
        )

    def calico(server=url, tls=ca):
        return (
            "# Kubeconfig file for Calico CNI plugin.\napiVersion: v1\nkind: Config\nclusters:\n- name: local\n"
            f"  cluster:\n    server: {server}\n    {tls}\nusers:\n- name: calico\n  user:\n    token: {token}\n"
            "contexts:\n- name: calico-context\n  context:\n    cluster: local\n    user: calico\n"
            "current-context: calico-context\n"
        )

    def wrapped(separator):
        return separator.join(textwrap.wrap(ca64, 64))

    plain = config()
    head, users = plain.split("users:\n")
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority-data": ca64}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    }
    hint = "  installHint: Install the plugin by following\n    https://example.com/how-to#install\n"
    extension = "\nextensions:\n- extension:\n    last-update: Thu, 01 Jan 2026 00:00:00 UTC\n  name: cluster_info"
    return {
        "kubeadm-admin": config(name="kubernetes-admin@cluster.local"),
        "kubeadm-kubelet-combined-pem": config(
            user=f"client-certificate: {folder}/both.pem\nclient-key: {folder}/both.pem"
        ),
        "calico-cni": calico(),
        "calico-cni-insecure": calico(tls="insecure-skip-tls-verify: true"),
        "calico-node-quoted-no-newline": calico(tls=f'certificate-authority-data: "{ca64}"').rstrip(),
        "bracketed-ipv4": calico(server=url.replace("127.0.0.1", "[127.0.0.1]")),
        "k3s": config(name="default"),
        "kops-cert-and-basic-auth": config(user=cert + "\nusername: admin\npassword: unused"),
        "eks-exec-v1beta1": config(
            name="arn:aws:eks:us-east-1:111122223333:cluster/test",
            user=plugin("v1beta1", "  args:\n  - --region\n  - us-east-1\n  env: null"),
        ),
        "gke-exec-folded-hint": config(user=plugin("v1beta1", hint + "  provideClusterInfo: true")),
        "exec-v1-client-cert": config(
            user=plugin("v1", "  interactiveMode: Never\n  env:\n  - name: STATUS\n    value: cert.json")
        ),
        "exec-v1-no-interactive-mode": config(user=plugin("v1")),
        "exec-v1alpha1": config(user=plugin("v1alpha1")),
        "auth-provider-gcp": config(user="auth-provider:\n  name: gcp"),
        "rancher-prefix-backslash-wrapped": config(
            server=f'"{prefixed_url}"',
            user=f'token: "{token}"',
            cluster='certificate-authority-data: "' + wrapped("\\\n  ") + '"',
        ),
        "minikube-extensions": config(cluster=ca + extension),
        "json": json.dumps(document),
        "json-tab-indented": json.dumps(document, indent="\t"),
        "yaml-flow": json.dumps(document).replace('"', ""),
        "relative-paths": config(
            cluster="certificate-authority: ca.crt", user="client-certificate: ./user.crt\nclient-key: user.key"
        ),
        "token-file-relative": config(user="tokenFile: token"),
        "token-file-and-stale-token": config(user="tokenFile: token\ntoken: stale"),
        "cert-and-token": config(user=f"{cert}\ntoken: {token}"),
        "impersonation": config(user=f"{inline(kube.pki.admin)}\nas: {CERT_USER}"),
        "tls-server-name": config(cluster=ca + "\ntls-server-name: localhost"),
        "tls-server-name-wrong": config(cluster=ca + "\ntls-server-name: wrong.test"),
        "proxy-url": config(cluster=f"{ca}\nproxy-url: {proxy_url}"),
        "server-trailing-slash": config(server=url + "/"),
        "server-no-scheme": config(server=url.removeprefix("https://")),
        "crlf": plain.replace("\n", "\r\n"),
        "utf8-bom": plain.encode("utf-8-sig"),
        "utf16-bom": plain.encode("utf-16"),
        "anchors-and-merge-key": f"x-shared: &shared\n  {ca}\n" + config(cluster="<<: *shared"),
        "base64-literal-block": config(cluster="certificate-authority-data: |\n  " + wrapped("\n  ")),
        "base64-folded-block": config(cluster="certificate-authority-data: >-\n  " + wrapped("\n  ")),
        "yaml11-boolean": config(cluster="insecure-skip-tls-verify: yes"),
        "quoted-boolean": config(cluster='insecure-skip-tls-verify: "true"'),
        "numeric-name": config(name="123"),
        "second-document": f"---\n{plain}---\ncurrent-context: other\n",
        "duplicate-key": "current-context: other\n" + plain,
        "duplicate-user-name": plain + f"- name: test\n  user:\n    token: {token}\n",
        "unknown-field": config(cluster=ca + "\nsurprise: 1"),
        "no-kind-or-api-version": plain.replace("apiVersion: v1\n", "").replace("kind: Config\n", ""),
        "no-current-context": plain.replace("current-context: test\n", ""),
        "ca-and-insecure": config(cluster=ca + "\ninsecure-skip-tls-verify: true"),
        "ca-file-and-data": config(cluster=ca + "\ncertificate-authority: ca.crt"),
        "list-split": [head, "users:\n" + users],
        "list-first-wins": [config(user=f"token: {token}"), plain],
        "list-missing-and-empty": [None, "", plain],
    }
