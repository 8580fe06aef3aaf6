#include "policy/flows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tortie::policy {
namespace {

const Host& host_named(const Hosts& hosts, const std::string& name) {
  if (const auto found = hosts.find(name); found != hosts.end()) {
    return found->second;
  }
  Strings names;
  for (const auto& host : hosts) {
    names.push_back(host.first);
  }
  throw Error(ErrorKind::not_found,
              fmt::format("No Node or HostEndpoint is for a host {}.{}", quote(name), did_you_mean(name, names)));
}

Station station_of(const Flow& flow, const Hosts& hosts) {
  Station station{&host_named(hosts, flow.node), flow.address, flow.interface};
  const bool is_loopback = parse_network(flow.peer.family == 4 ? "127.0.0.0/8" : "::1/128")->contains(alone(flow.peer));
  if (is_loopback || flow.peer == flow.address || std::ranges::count(station.host->addresses, flow.peer) > 0) {
    return {station.host, flow.address.value_or(flow.peer), std::string(loopback_interface)};
  }
  for (const auto& [address, interface] : station.host->interfaces) {
    if (!station.address && interface == flow.interface && address.family == flow.peer.family) {
      station.address = address;
    }
  }
  station.address = station.address ? station.address : station.host->address(flow.peer.family);
  return station;
}

Answer undecided(const OpenPoint& point, const Ruleset& rules) {
  constexpr auto reasons = std::to_array<std::string_view>(
      {"", "service", "http", "source_port", "pod", "address", "interface", "unreadable"});
  Json by = point.doubt == Doubt::unreadable ? Json::object() : to_json(point.at);
  by.update({{"type", "undecided"},
             {"reason", reasons.at(static_cast<size_t>(point.doubt))},
             {"msg", describe(point, rules)}});
  return {std::nullopt, std::move(by)};
}

Answer answer_from(const Ruling& ruling, const Ruleset& rules) {
  const Moment end = rules.history.last();
  const Ending* allows = ruling.ending_at(end, true);
  const Ending* denies = ruling.ending_at(end, false);
  if (allows != nullptr && denies != nullptr) {
    return undecided(*ruling.open_point_at(end), rules);
  }
  const Decider& by = (allows != nullptr ? allows : denies)->by;
  const bool is_failsafe = by.chain != nullptr && by.chain->type == Chain::Type::failsafe;
  if (!rules.unreadable.empty() && !is_failsafe) {
    return undecided({.doubt = Doubt::unreadable}, rules);
  }
  return {allows != nullptr, to_json(by)};
}

}  // namespace

std::vector<Answer> answer(Ruleset& rules, const std::vector<Flow>& flows) {
  std::vector<size_t> order(flows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return flows[index].traffic; });
  Directory directory(rules);
  std::optional<Question> question;
  std::vector<Answer> answers(flows.size());
  for (const size_t index : order) {
    const Flow& flow = flows[index];
    if (!question || question->traffic != flow.traffic) {
      question.emplace(rules, directory, flow.traffic);
    }
    Gate gate(*question, station_of(flow, rules.hosts));
    answers[index] = answer_from(gate.judge(question->standing_of(flow.peer)), rules);
  }
  return answers;
}

}  // namespace tortie::policy
