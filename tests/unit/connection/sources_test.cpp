#include <fmt/format.h>

#include "support/bare_host.hpp"

namespace tortie {

TEST_CASE_FIXTURE(BareHost, "with no source there is no default address") {
  check_refused(Json::object(), ErrorKind::config, {"no datastore is configured"});
  check_refused({{"datastore_type", "kubernetes"}}, ErrorKind::config, {"no datastore is configured"});
  check_refused({{"datastore_type", "etcdv3"}}, ErrorKind::config, {"etcd_endpoints"});
}

TEST_CASE_FIXTURE(BareHost, "each source outranks those after it") {
  const auto file_for = [&](const std::string& name, const std::string& host) {
    return save(name, kubeconfig("server: 'https://" + host + "'"));
  };
  const std::string home = file_for(".kube/config", "home.test");
  CHECK(resolve().source == home);
  const std::string ansible = "K8S_AUTH_KUBECONFIG=" + file_for("ansible", "ansible.test");
  set_variables({ansible});
  CHECK(endpoint() == "https://ansible.test");
  CHECK(journal.warnings().empty());
  set_variables({ansible, "KUBECONFIG=" + file_for("variable", "variable.test")});
  CHECK(endpoint() == "https://variable.test");
  CHECK(contains(journal.warnings().at(0), "K8S_AUTH_KUBECONFIG is ignored"));
  const std::string file = save("calicoctl.cfg", calicoctl_config("kubeconfig: " + file_for("file", "file.test")));
  CHECK(endpoint() == "https://file.test");
  CHECK(journal.warnings().at(1).starts_with(file + " is used, so KUBECONFIG"));
  CHECK(endpoint({{"host", "option.test"}}) == "https://option.test");
  CHECK(journal.warnings().size() == 2);
}

TEST_CASE_FIXTURE(BareHost, "datastore_type passes over a source that names only the other type") {
  save("calicoctl.cfg", calicoctl_config("etcdEndpoints: 'https://etcd.test'"));
  set_variables({"K8S_API_ENDPOINT=https://api.test"});
  CHECK(endpoint() == "https://etcd.test");
  CHECK(endpoint({{"datastore_type", "kdd"}}) == "https://api.test");
}

TEST_CASE_FIXTURE(BareHost, "the prefixed variable wins, and an empty variable is an unset one") {
  set_variables({"CALICO_ETCD_ENDPOINTS=https://a.test", "ETCD_ENDPOINTS=https://b.test"});
  CHECK(endpoint() == "https://a.test");
  set_variables({"CALICO_ETCD_ENDPOINTS=", "ETCD_ENDPOINTS=https://b.test", "KUBECONFIG=", "ETCD_USERNAME="});
  CHECK(endpoint() == "https://b.test");
  CHECK(journal.warnings().empty());
}

TEST_CASE_FIXTURE(BareHost, "the API group comes from the option, then the file, then the variable") {
  const std::string native = "projectcalico.org/v3";
  const std::string old = "crd.projectcalico.org/v1";
  CHECK(resolve({{"host", "api.test"}}).api_group.empty());
  set_variables({"CALICO_API_GROUP=ProjectCalico.org/V3"});
  CHECK(resolve({{"host", "api.test"}}).api_group == native);
  CHECK(resolve({{"host", "api.test"}, {"api_group", "auto"}}).api_group == native);
  CHECK(resolve({{"host", "api.test"}, {"api_group", old}}).api_group == old);
  CHECK(resolve({{"connection", {{"host", "api.test"}, {"api_group", old}}}}).api_group == old);
  CHECK(resolve({{"calicoctl_config", save("a", calicoctl_config("k8sAPIEndpoint: api.test"))}}).api_group == native);
  const std::string path = save("b", calicoctl_config("k8sAPIEndpoint: api.test, calicoAPIGroup: " + old));
  CHECK(resolve({{"calicoctl_config", path}}).api_group == old);
  check_refused({{"host", "api.test"}, {"api_group", "v3"}}, ErrorKind::invalid_argument, {native});
}

TEST_CASE_FIXTURE(BareHost, "a calicoctl.cfg that calicoctl refuses is refused") {
  for (const auto& [more, word] :
       {std::pair("etcdEndpoint: x", "etcdEndpoint"), std::pair("datastoreType: consul", "datastoreType"),
        std::pair("etcdCACert: x, etcdCACertFile: /x", "inline"),
        std::pair("etcdDiscoverySrv: localhost", "etcdDiscoverySrv")}) {
    const std::string path =
        save("file", calicoctl_config(fmt::format("etcdEndpoints: etcd.test, etcdPassword: {}, {}", secret, more)));
    check_refused({{"calicoctl_config", path}}, ErrorKind::config, {path, word});
  }
}

TEST_CASE_FIXTURE(BareHost, "a named file that is missing or broken is named, never quoted, and never passed over") {
  set_variables({"ETCD_ENDPOINTS=https://etcd.test"});
  for (const char* option : {"kubeconfig", "calicoctl_config"}) {
    check_refused({{option, folder + "/gone"}}, ErrorKind::config, {folder + "/gone"});
    for (const char* text :
         {"users:\n- name: a\n  user:\n    token: {0}\n   broken: [", "users:\n- name: a\n  user: {{token: \"{0}",
          "{{\"users\": [{{\"name\": \"a\", \"user\": {{\"token\": \"{0}\n",
          R"({{"users": [{{"name": "a", "user": {{"token": {0} {0})", "users: {0}",
          "users:\n- name: a\n  user: {{token: *{0}}}", "{0}"}) {
      const std::string path = save("broken", fmt::format(fmt::runtime(text), secret));
      check_refused({{option, path}}, ErrorKind::config, {path});
    }
  }
}

TEST_CASE_FIXTURE(BareHost, "a malformed endpoint is refused, even after a good one") {
  for (const std::string& bad :
       Strings{"https://", "https://:2379", "https://127.0.0.1:99999", "https://127.0.0.1:port",
               "https://127.0.0.1 :2379", "https://[::1:2379", "https://127.0.0.1:2379?x=1",
               "https://127.0.0.1:2379\r\nX-Extra: 1", "https://https://127.0.0.1:2379", "ftp://127.0.0.1:2379",
               "file:///nonexistent", fmt::format("https://me:{}@127.0.0.1:2379", secret)}) {
    CAPTURE(bad);
    check_refused({{"host", bad}}, ErrorKind::invalid_argument);
    check_refused({{"etcd_endpoints", Strings{"https://127.0.0.1:2379", bad}}}, ErrorKind::invalid_argument);
  }
}

TEST_CASE_FIXTURE(BareHost, "a secret of the wrong type or under a wrong name is not echoed") {
  for (const char* option : {"api_key", "etcd_password", "api_keyy", "kubeconfig", "connection"}) {
    CAPTURE(option);
    check_refused({{option, Json::array({{{"token", secret}}})}}, ErrorKind::invalid_argument);
    const bool takes_a_dict = option == std::string_view("kubeconfig");
    check_refused({{option, {{"users", secret}}}}, takes_a_dict ? ErrorKind::config : ErrorKind::invalid_argument);
  }
}

}  // namespace tortie
