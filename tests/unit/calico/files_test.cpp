#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "base/documents.hpp"
#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "calico/portable.hpp"
#include "calico/source_files.hpp"

using namespace tortie;

namespace files_test {

Json yaml(std::string_view text) { return parse_documents(text, {"test"}).at(0); }

Json carried(const std::string& name, std::string_view text) { return {{"name", name}, {"base64", to_base64(text)}}; }

Definitions read_files(const Json& files) {
  Journal journal;
  return read_source_files(files, State::present, UnknownFields::refuse, {}, journal);
}

Json exported(std::string_view text) {
  const Json resource = yaml(text);
  return portable(kind_named(text_at(resource, {"kind"})), resource).value_or(Json());
}

TEST_CASE("written YAML quotes what another reader would take for a number, a date or a boolean") {
  for (const char* text : {"on", "Off", "y", "NULL", "", "~", "=", "<<", "1.10", "0x1", "0o7", "1e3", "1_000", "22:22",
                           ".inf", "-.5", "2026-01-31", "2026-01-31T12:00:00.5Z", "+1"}) {
    CHECK(to_yaml({{text, text}}) == fmt::format("\"{0}\": \"{0}\"\n", text));
  }
  CHECK(to_yaml(yaml("{b: [10.0.0.0/8, 192.0.2.1, 2m0s, a == 'b', \"!has(a) && b == 'c'\"], a: [1e6, 1e30, 0.5]}")) ==
        "a:\n- 1000000\n- 1.0e+30\n- 0.5\nb:\n- 10.0.0.0/8\n- 192.0.2.1\n- 2m0s\n- a == 'b'\n- \"!has(a) && b == "
        "'c'\"\n");
}

TEST_CASE("any text survives being written as YAML and read again") {
  const Strings pieces{"0",
                       "1",
                       ".",
                       "e",
                       "x",
                       "-",
                       ":",
                       " ",
                       "#",
                       "'",
                       "\"",
                       "\\",
                       "\n",
                       "\r",
                       "\t",
                       "!",
                       "&",
                       "*",
                       "{",
                       "[",
                       ",",
                       "_",
                       "---",
                       "\xc2\x85",
                       "\u2028",
                       "\ufeff",
                       "é",
                       "s",
                       "/",
                       "%",
                       "?",
                       "|",
                       "on",
                       "no",
                       "<<",
                       "\x7f",
                       std::string(1, '\0'),
                       "\U0001f408"};
  std::mt19937 random(15);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (size_t count = random() % 6; count > 0; --count) {
      text += pieces[random() % pieces.size()];
    }
    const Json value = {{text, Json::array({text, Json::object(), Json::array(), nullptr, true})}};
    const std::string written = to_yaml(value);
    CAPTURE(written);
    REQUIRE(yaml(written) == value);
  }
}

TEST_CASE("an export has nothing of the server's, of a tool's or of the owner's") {
  CHECK(exported(R"({kind: BGPPeer, status: {a: b}, spec: {peerIP: 192.0.2.1},
      metadata: {name: a, uid: u, resourceVersion: "1", creationTimestamp: t, labels: {tortie.calico/owner: git},
                 annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}", note: kept}}})") ==
        yaml(R"({apiVersion: projectcalico.org/v3, kind: BGPPeer, spec: {peerIP: 192.0.2.1},
                 metadata: {name: a, annotations: {note: kept}}})"));
}

TEST_CASE("a policy is exported the same whether or not it is stored with its defaults") {
  CHECK(exported(
            "{kind: GlobalNetworkPolicy, metadata: {name: a}, spec: {types: [Ingress], ingress: [{action: Deny}]}}") ==
        exported(R"({kind: GlobalNetworkPolicy, metadata: {name: a, labels: {projectcalico.org/tier: default}},
                     spec: {tier: default, types: [Ingress], ingress: [{action: Deny, source: {}}]}})"));
}

TEST_CASE("an export has no object that Calico's components or its operator keep") {
  for (const char* text : {
           "{kind: ClusterInformation, metadata: {name: default}}",
           "{kind: Node, metadata: {name: a}, spec: {bgp: {ipv4Address: 192.0.2.1/24}}}",
           "{kind: IPPool, metadata: {name: a, labels: {app.kubernetes.io/managed-by: tigera-operator}}}",
           "{kind: HostEndpoint, metadata: {name: a, labels: {projectcalico.org/created-by: calico-kube-controllers}}}",
           "{kind: NetworkPolicy, metadata: {name: knp.default.a, namespace: web}}",
           "{kind: Tier, metadata: {name: default}, spec: {order: 1000000, defaultAction: Deny}}",
           "{kind: Tier, metadata: {name: kube-admin}}",
           "{kind: Tier, metadata: {name: adminnetworkpolicy}}",
       }) {
    CAPTURE(text);
    CHECK(exported(text).is_null());
  }
}

TEST_CASE("every name gets a file of its own, inside its kind's folder") {
  const std::string longest(253, 'a');
  std::vector<Json> peers;
  for (const std::string& name : Strings{"a", "A", "../a", ".a", "-a", longest, longest.substr(1) + "b"}) {
    peers.push_back(definition_of(kinds::bgp_peer, name));
  }
  const Json files = export_files(peers);
  CHECK(files.size() == peers.size());
  CHECK(files.contains("bgppeers/a.yaml"));
  for (const auto& file : files.items()) {
    const std::string name = file.key().substr(std::string_view("bgppeers/").size());
    CHECK(name.size() < 240);
    CHECK(name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == name.size() - 5);
  }
}

TEST_CASE("each problem of src names its file, and a broken file doesn't hide the others") {
  const Definitions read = read_files({carried("a.yaml", "kind: [oops"), carried("empty.yml", "# nothing\n"),
                                       carried("b.json", R"({"kind": "BGPPeer", "metadata": {"name": "B"}})"),
                                       carried("c.yaml", "\xef\xbb\xbfkind: BGPFilter\r\nmetadata: {name: c}\r\n")});
  REQUIRE(read.problems.size() == 2);
  CHECK(read.problems[0].msg.starts_with("a.yaml is not valid YAML or JSON"));
  CHECK(read.problems[1].msg.starts_with("b.json: Definition 1 (BGPPeer): metadata.name"));
  CHECK(read.changes.at(0).file == "c.yaml");
}

TEST_CASE("the limits of src hold for all its files together") {
  const Json many(limits::source_files + 1, carried("a.yaml", ""));
  CHECK_THROWS_WITH(read_files(many), "src is over the limit of 20000 files or 10 MiB.");
  std::string text = "- &a " + std::string(64 * limits::kibibyte, 'x');
  for (int count = 0; count < 200; ++count) {
    text += "\n- *a";
  }
  CHECK_THROWS_WITH(read_files(Json(3, carried("a.yaml", text))), doctest::Contains("src is over the limit of 500000"));
}

}  // namespace files_test
