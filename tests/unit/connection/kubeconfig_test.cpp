#include <fmt/format.h>

#include "base/encoding.hpp"
#include "connection/credentials.hpp"
#include "support/bare_host.hpp"

namespace tortie {
namespace {

constexpr const char* some_server = "server: 'https://api.test'";
constexpr const char* some_pem = "-----BEGIN CERTIFICATE-----\n";

struct PluginHost : BareHost {
  Connection run_plugin(const std::string& script, const std::string& settings = "command: ./plugin") {
    save("plugin", "#!/bin/sh\n" + script + "\n");
    const std::string user = "exec: {apiVersion: client.authentication.k8s.io/v1, " + settings + "}";
    return with_plugin_credentials(resolve({{"kubeconfig", save("config", kubeconfig(some_server, user))}}),
                                   Deadline(30), journal);
  }
};

}  // namespace

TEST_CASE_FIXTURE(BareHost, "a kubeconfig may be a path, a path from home, a list, text or a dict") {
  const std::string text = kubeconfig(some_server);
  const std::string path = save("admin.conf", text);
  const Json dict = parse_documents(text, {"", ErrorKind::config}).at(0);
  for (const Json& form : {Json(path), Json("~/admin.conf"), Json(Strings{folder + "/gone", path}), Json(text), dict}) {
    CHECK(endpoint({{"kubeconfig", form}}) == "https://api.test");
  }
}

TEST_CASE_FIXTURE(BareHost, "in a list of kubeconfigs the first to define a name wins") {
  const std::string first = save("first", "users: [{name: lab, user: {token: first}}]");
  const Connection connection = resolve({{"kubeconfig", first + ":" + save("second", kubeconfig(some_server))}});
  CHECK(connection.token == "first");
  CHECK(connection.endpoints.at(0).host == "api.test");
}

TEST_CASE_FIXTURE(BareHost,
                  "a kubeconfig's paths are beside it, and a token file outranks a token but not the option") {
  save("sub/ca.crt", some_pem);
  save("sub/token", "fresh\r\n");
  const std::string path = save(
      "sub/config", kubeconfig("server: api.test, certificate-authority: ca.crt", "tokenFile: token, token: stale"));
  const Connection connection = resolve({{"kubeconfig", path}});
  CHECK(connection.tls.ca.value_or(Pem()).text == some_pem);
  CHECK(connection.token == "fresh");
  CHECK(resolve({{"kubeconfig", path}, {"api_key", "Bearer given"}}).token == "given");
}

TEST_CASE_FIXTURE(BareHost, "naming a CA asks for verification, whatever the kubeconfig says") {
  const std::string text = kubeconfig("server: api.test, insecure-skip-tls-verify: true");
  CHECK_FALSE(resolve({{"kubeconfig", text}}).tls.verify);
  CHECK(resolve({{"kubeconfig", text}, {"ca_cert", some_pem}}).tls.verify);
}

TEST_CASE_FIXTURE(BareHost, "a context that names nothing is refused") {
  for (const char* context : {"{cluster: ghost, user: lab}", "{cluster: lab, user: ghost}"}) {
    const std::string text = kubeconfig(some_server) + "contexts: [{name: lab, context: " + context + "}]";
    check_refused({{"kubeconfig", text}}, ErrorKind::config, {"ghost"});
  }
}

TEST_CASE_FIXTURE(BareHost, "an exec plugin gets its cluster's settings in their own letter case") {
  const std::string cluster =
      "server: api.test, extensions: [{name: client.authentication.k8s.io/exec, extension: {clusterName: {subKey: "
      "A}}}]";
  const std::string user = "exec: {apiVersion: client.authentication.k8s.io/v1, command: x, provideClusterInfo: true}";
  const Json request = resolve({{"kubeconfig", kubeconfig(cluster, user)}}).plugin.value_or(CredentialPlugin()).request;
  CHECK(to_text(dig(request, {"spec", "cluster", "config"})) == R"({"clusterName":{"subKey":"A"}})");
}

TEST_CASE_FIXTURE(PluginHost, "an exec plugin's expiry is read in any time zone") {
  const auto expiry = [&](const char* text) {
    const auto time =
        run_plugin(fmt::format(R"(echo '{{"status": {{"token": "t", "expirationTimestamp": "{}"}}}}')", text)).expiry;
    return time ? to_timestamp(*time) : "never";
  };
  CHECK(expiry("2030-01-02T03:04:05Z") == "2030-01-02T03:04:05Z");
  CHECK(expiry("2030-01-02T03:04:05.678-01:30") == "2030-01-02T04:34:05Z");
  CHECK(expiry("soon") == "never");
}

TEST_CASE_FIXTURE(PluginHost, "an exec plugin that fails is explained") {
  check_failure([&] { run_plugin("read -r answer || exit 3"); }, ErrorKind::auth, {"plugin", "exit status 3"});
  check_failure([&] { run_plugin("echo 'please log in again' >&2; exit 1"); }, ErrorKind::auth,
                {"please log in again"});
  check_failure([&] { run_plugin("", "command: no-such-plugin, installHint: ask for the package"); }, ErrorKind::config,
                {"no-such-plugin", "ask for the package"});
}

TEST_CASE_FIXTURE(PluginHost, "what an exec plugin prints is never quoted") {
  for (const char* script : {"echo {}", R"(echo '{{"token": "{}"}}')", "yes {}", "true"}) {
    check_failure([&] { run_plugin(fmt::format(fmt::runtime(script), secret)); }, ErrorKind::auth, {"plugin"});
  }
}

}  // namespace tortie
