// What the comparison with calicoctl can't show: merges, older releases and the wording.

#include <doctest/doctest.h>

#include "base/documents.hpp"
#include "calico/change.hpp"
#include "calico/resource.hpp"

using namespace tortie;

namespace policy_kind_test {

Json yaml(const std::string& text) { return parse_documents(text, {"test", ErrorKind::internal}).at(0); }

Json object(const std::string& spec, const char* name = "web", const char* kind = "GlobalNetworkPolicy") {
  return {{"kind", kind}, {"metadata", {{"name", name}}}, {"spec", yaml("{" + spec + "}")}};
}

struct Applied {
  Json resource;
  std::string said;

  [[nodiscard]] std::string types() const { return join(resource.at("spec").at("types").get<Strings>(), " "); }
};

Applied applied(const Json& definition, const std::optional<Json>& stored, State state = State::present,
                int release = 31) {
  Change change = read_changes({definition}, state, UnknownFields::refuse).at(0);
  follow_release(change, release, stored);
  Json desired = apply_change(change, stored);
  std::string said = join(messages_of(check_change(change, desired, stored)), "\n");
  CHECK(apply_change(change, desired) == desired);
  return {std::move(desired), std::move(said)};
}

Applied created(const Json& definition, int release = 31) {
  return applied(definition, std::nullopt, State::present, release);
}

const std::string ingress = "ingress: [{action: Allow}]";
const std::string egress = "egress: [{action: Allow}]";

TEST_CASE("a policy's file that gains a rule list gives the types that calicoctl apply would") {
  const std::string both = ingress + ", " + egress;
  for (const auto& [first, second] : std::vector<std::pair<std::string, std::string>>{
           {ingress, both},
           {egress, both},
           {"", egress},
           {both, ingress + ", egress: []"},
           {both, egress + ", ingress: null"},
           {ingress + ", types: [Ingress, Egress]", ingress + ", types: null"}}) {
    INFO(first, " then ", second);
    const Applied merged = applied(object(second), created(object(first)).resource);
    CHECK(merged.resource == created(object(second)).resource);
    CHECK(merged.said == "");
  }
}

TEST_CASE("a merge keeps a policy's chosen types and other rules, and says so") {
  const Json denying_egress = created(object(ingress + ", types: [Ingress, Egress]")).resource;
  const Applied kept = applied(object(ingress), denying_egress);
  CHECK(kept.types() == "Ingress Egress");
  CHECK(contains(kept.said, "the merge keeps what is stored in spec.types,"));
  CHECK(applied(object(ingress), denying_egress, State::replaced).types() == "Ingress");
  CHECK(applied(object(ingress), denying_egress, State::patched).said == "");

  const Applied both = applied(object(egress), created(object(ingress + ", selector: has(a)")).resource);
  CHECK(both.types() == "Ingress Egress");
  CHECK(contains(both.said, "spec.ingress, spec.selector, spec.types,"));
}

TEST_CASE("a policy's rules are never without effect in silence") {
  const Json chosen = created(object("types: [Egress]")).resource;
  CHECK(applied(object(ingress), chosen).types() == "Ingress Egress");
  const Applied patched = applied(object(ingress), chosen, State::patched);
  CHECK(patched.types() == "Egress");
  CHECK(patched.said == "GlobalNetworkPolicy web: spec.ingress has no effect, since spec.types lacks Ingress.");
}

TEST_CASE("a policy that is stored without types governs both directions") {
  const Json stored = object(ingress);
  const auto differs = [&](const Applied& result) {
    return comparable(kinds::global_network_policy, result.resource) !=
           comparable(kinds::global_network_policy, stored);
  };
  CHECK(differs(applied(stored, stored, State::replaced)));
  CHECK_FALSE(differs(applied(stored, stored)));
  CHECK(applied(object("order: 1"), stored, State::patched).types() == "Ingress Egress");
}

TEST_CASE("the releases' forms of one policy compare as equal") {
  const Json definition = object(ingress, "web", "StagedGlobalNetworkPolicy");
  const Json older = created(definition, 31).resource;
  const Json newer = created(definition, 32).resource;
  CHECK(older != newer);
  CHECK(comparable(kinds::staged_global_network_policy, older) ==
        comparable(kinds::staged_global_network_policy, newer));
}

TEST_CASE("a policy that moves to another tier takes that tier's label") {
  const Json stored = created(object("tier: edge"), 32).resource;
  const Json moved = applied(object("tier: null"), stored, State::present, 32).resource;
  CHECK(dig(moved, {"metadata", "labels"}) == yaml("{projectcalico.org/tier: default}"));
}

TEST_CASE("tiers and staged policies are refused before their releases") {
  CHECK(contains(created(object("", "edge", "Tier"), 28).said, "this kind came with Calico v3.29"));
  CHECK(created(object("", "edge", "Tier"), 29).said == "");
  CHECK(contains(created(object("", "web", "StagedNetworkPolicy"), 29).said, "this kind came with Calico v3.30"));
  CHECK(contains(created(object("tier: default"), 28).said, "spec.tier is not a field of Calico v3.28"));
  CHECK(contains(created(object("", "default.web"), 28).said, "must have no '.' before Calico v3.29"));
  CHECK(created(object(ingress), 27).said == "");
}

TEST_CASE("a problem in a policy's rule names its place") {
  const Json policy = object("ingress: [{action: Allow}, {action: Log}, {action: Deny, destination: {ports: [22]}}]");
  CHECK(messages_of(read_definitions({policy}, State::present, UnknownFields::refuse).problems) ==
        Strings{"GlobalNetworkPolicy web: spec.ingress[2].destination.ports: [22] needs spec.ingress[2].protocol to be "
                "TCP, UDP or SCTP."});
}

}  // namespace policy_kind_test
