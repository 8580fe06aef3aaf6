#include <bitset>
#include <random>

#include "policy/host_designs.hpp"

namespace tortie::designs {
namespace {

TEST_CASE("sets of moments behave as sets") {
  constexpr policy::Moment span = 12;
  std::mt19937 random(7);
  const auto drawn = [&] {
    std::pair<policy::Times, std::bitset<span>> set;
    for (policy::Moment moment = 0; moment < span; ++moment) {
      if (random() % 2 == 0) {
        set.first |= policy::Times::from(moment) & policy::Times::before(moment + 1);
        set.second.set(moment);
      }
    }
    return set;
  };
  for (int round = 0; round < 300; ++round) {
    const auto [one, one_bits] = drawn();
    const auto [other, other_bits] = drawn();
    REQUIRE((one == other) == (one_bits == other_bits));
    REQUIRE((one - other).empty() == (one_bits & ~other_bits).none());
    for (policy::Moment moment = 0; moment < span; ++moment) {
      REQUIRE((one & other).has(moment) == (one_bits & other_bits)[moment]);
      REQUIRE((one | other).has(moment) == (one_bits | other_bits)[moment]);
      REQUIRE((one - other).has(moment) == (one_bits & ~other_bits)[moment]);
    }
  }
}

class RandomPolicy {
 public:
  explicit RandomPolicy(unsigned seed) : random_(seed) {}

  std::string one_of(std::initializer_list<const char*> choices) {
    return *(choices.begin() + random_() % choices.size());
  }

  Json any_object() {
    const std::string labels = one_of({"", "a: x", "b: x"});
    switch (random_() % 8) {
      case 0:
        return endpoint(
            one_of({"w1", "w2"}),
            one_of({"interfaceName: '*'", "interfaceName: eth0", "expectedIPs: [192.0.2.1]",
                    "interfaceName: '*', expectedIPs: [192.0.2.2], profiles: [projectcalico-default-allow]"}),
            labels, one_of({"a", "b"}))[0];
      case 1:
        return object("GlobalNetworkSet", "s", one_of({"nets: [192.0.2.0/24]", "nets: [203.0.113.9/32]"}), labels)[0];
      case 2:
        return object("Tier", "t", one_of({"order: 1", "order: 2000000", "order: 1, defaultAction: Pass"}))[0];
      case 3:
        return object("FelixConfiguration", one_of({"default", "node.w1"}),
                      one_of({"", "failsafeInboundHostPorts: [{protocol: TCP, port: 80}]"}))[0];
      case 4:
        return endpoint("w1", "interfaceName: eth0, expectedIPs: [192.0.2.1]", labels, "eth0")[0];
      default:
        return object(
            "GlobalNetworkPolicy", one_of({"p", "q", "r"}),
            fmt::format("ingress: [{}, {}], egress: [{}], selector: {}, {} {} {}", rule(), rule(), rule(),
                        one_of({"all()", "all()", "has(a)"}), one_of({"", "order: 1,", "order: 2,"}),
                        one_of({"", "tier: t,"}), one_of({"", "", "", "preDNAT: true", "doNotTrack: true"})))[0];
    }
  }

 private:
  std::string rule() {
    return fmt::format(
        "{{action: {}, {}}}", one_of({"Allow", "Allow", "Deny", "Pass"}),
        one_of({"", "source: {selector: has(a)}", "source: {notSelector: has(b)}", "destination: {selector: has(b)}",
                "protocol: TCP, destination: {ports: [80]}", "source: {services: {name: a}}", "protocol: UDP"}));
  }

  std::mt19937 random_;
};

policy::Ruling ruling_on(policy::Ruleset& rules, const policy::Flow& flow) {
  policy::Directory directory(rules);
  const policy::Question question(rules, directory, flow.traffic);
  return policy::Gate(question, {&rules.hosts.at("w1"), parse_address("192.0.2.1"), "eth0"})
      .judge(question.standing_of(flow.peer));
}

TEST_CASE("one walk judges every state on the way as that state alone would be judged") {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    RandomPolicy random(seed);
    const Design start = running("v3.32.1") +
                         object("Node", "w1", "interfaces: [{name: eth0, addresses: [192.0.2.1]}]") + node("w2", 2) +
                         Design{random.any_object(), random.any_object(), random.any_object()};
    std::deque<Change> changes;
    std::deque<Step> steps;
    std::deque<PlannedWrite> planned;
    std::vector<const PlannedWrite*> writes;
    for (int count = 0; count < 10; ++count) {
      const Json resource = random.any_object();
      changes.push_back({.ref = {&kind_named(text_at(resource, {"kind"})), text_at(resource, {"metadata", "name"})}});
      steps.push_back({.after = count % 4 == 3 ? std::nullopt : std::make_optional<Json>(resource)});
      planned.push_back({changes.back(), steps.back()});
      writes.push_back(&planned.back());
    }
    MemoryDatastore store((Json(start)));
    policy::Stock stock(store);
    const policy::History history(stock, writes);
    policy::Ruleset rules(history);
    const policy::Flow flow = flow_to_w1(80, random.one_of({"192.0.2.2", "203.0.113.9"}));
    const policy::Ruling whole = ruling_on(rules, flow);
    MemoryDatastore state((Json(start)));
    for (policy::Moment moment = 0; moment <= history.last(); ++moment) {
      if (moment > 0) {
        const PlannedWrite& write = history.write_before(moment);
        write.step.after ? state.put(*write.step.after)
                         : state.erase(write.change.ref.kind->name, write.change.ref.name);
      }
      policy::Stock stock_then(state);
      const policy::History then(stock_then, {});
      policy::Ruleset rules_then(then);
      const policy::Ruling alone = ruling_on(rules_then, flow);
      const auto outlook = [](const policy::Ruling& ruling, policy::Moment at) {
        return std::string(ruling.ending_at(at, true) != nullptr ? "allowed" : "") +
               (ruling.ending_at(at, false) != nullptr ? "denied" : "");
      };
      REQUIRE(outlook(whole, moment) == outlook(alone, 0));
      ++seen[outlook(alone, 0)];
    }
  }
  CHECK(seen.size() == 3);
  CHECK(seen["allowed"] > 100);
  CHECK(seen["denied"] > 100);
}

}  // namespace
}  // namespace tortie::designs
