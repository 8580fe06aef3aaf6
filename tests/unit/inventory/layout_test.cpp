#include "inventory/layout.hpp"

#include <doctest/doctest.h>

#include "support/inventory_document.hpp"

using namespace tortie;

namespace {

Strings of_each_candidate(TestInventory& given, DatastoreType type, const char* key) {
  Strings found;
  for (const Json& candidate : credential_candidates(given.read(), type)) {
    found.push_back(candidate[key].is_string() ? candidate[key].get<std::string>() : to_text(candidate[key]));
  }
  return found;
}

}  // namespace

TEST_CASE("only the control plane, or the host named in its place, uses admin.conf") {
  TestInventory given;
  given.set("cp1", "{kube_config_dir: /k}");
  CHECK(of_each_candidate(given, DatastoreType::kubernetes, "kubeconfig") == Strings{"/k/admin.conf"});
  given.limit("w1").document["runs_on"] = "w1";
  CHECK(of_each_candidate(given, DatastoreType::kubernetes, "kubeconfig") ==
        Strings{"/etc/cni/net.d/calico-kubeconfig"});
  given.set("{calico_common_control_plane_host: w1}");
  CHECK(of_each_candidate(given, DatastoreType::kubernetes, "kubeconfig") == Strings{"/etc/kubernetes/admin.conf"});
}

TEST_CASE("etcd's certificates are those of the host where the module runs") {
  TestInventory given;
  given.set("{etcd_access_addresses: 'https://192.0.2.1:2379', etcd_deployment_type: kubeadm}").limit("w1");
  given.set("w1", "{kube_etcd_key_file: node-w1-key.pem}");
  CHECK(of_each_candidate(given, DatastoreType::etcdv3, "client_key") ==
        Strings{"/etc/calico/certs/key.pem", "/etc/kubernetes/ssl/apiserver-etcd-client.key",
                "/etc/ssl/etcd/ssl/node-cp1-key.pem"});
}

TEST_CASE("without etcd_access_addresses the endpoints are the etcd hosts' addresses") {
  TestInventory given;
  given.add("etcd", "cp1", "{ip: 192.0.2.5, access_ip: 192.0.2.6, ip6: '2001:db8::5'}");
  given.add("etcd", "w1", "{ip: 192.0.2.7, ip6: '2001:db8::7'}");
  const auto endpoints = [&] { return of_each_candidate(given, DatastoreType::etcdv3, "etcd_endpoints"); };
  CHECK(endpoints() == Strings(2, R"(["https://192.0.2.6:2379","https://192.0.2.7:2379"])"));

  SUBCASE("in IPv6") {
    given.set("{ipv4_stack: 'false'}");
    CHECK(endpoints().front() == R"(["https://[2001:db8::5]:2379","https://[2001:db8::7]:2379"])");
  }
  SUBCASE("an address to log in to comes after those of the CNI configuration") {
    given.add("etcd", "e3", "{ansible_host: 192.0.2.8}");
    CHECK(endpoints().front() == "[]");
    CHECK(contains(endpoints().back(), "192.0.2.8"));
  }
}

TEST_CASE("a host without a CNI configuration asks the control plane before it settles on kdd") {
  TestInventory given;
  given.add("kube_control_plane", "cp2").add("kube_control_plane", "cp3");
  given.set("{calico_common_cni_config_dir: /nonexistent, kube_config_dir: /nonexistent}");
  const auto locate = [&](bool asked) { return locate_credentials(given.read(), asked, given.journal); };
  CHECK(locate(false).ask == Strings{"cp2", "cp3"});
  CHECK(locate(true).ask.empty());

  given.document["notes"] = from_yaml("[{cni: {host: cp2, datastore_type: null}}]");
  CHECK(locate(false).ask == Strings{"cp3"});

  given.document["notes"].push_back(from_yaml("{cni: {host: cp3, datastore_type: etcdv3, file: /f}}"));
  CHECK(locate(false).ask.empty());
  CHECK(locate(false).candidate["datastore_type"] == "etcdv3");
  CHECK(count_holding(given.journal.warnings(), {"/f on cp3 shows that Calico runs on etcd"}) == 1);
}

TEST_CASE("only an endpoint that the inventory doesn't know is blamed on cached facts") {
  TestInventory given;
  given.set("cp1", "{ip: 192.0.2.1, ip6: '2001:DB8::1', main_access_ip: 192.0.2.9}");
  const Error refused(ErrorKind::connect, "refused");
  const Readiness readiness{.endpoints = {{"https://192.0.2.1:2379", refused},
                                          {"https://[2001:db8::1]:2379", refused},
                                          {"https://192.0.2.8:2379", std::nullopt},
                                          {"https://192.0.2.9:2379", refused}}};
  const Strings sentences = explain_endpoints(given.read(), DatastoreType::etcdv3, readiness);
  CHECK(count_holding(sentences, {"is not ready (connect): refused."}) == 3);
  CHECK(count_holding(sentences, {"--flush-cache"}) == 1);
  CHECK(contains(sentences.back(), "192.0.2.9 is no address that the inventory gives"));
  CHECK(count_holding(explain_endpoints(given.read(), DatastoreType::kubernetes, readiness), {"--flush-cache"}) == 0);
}
