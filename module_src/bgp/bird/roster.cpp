#include "bgp/bird/roster.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/documents.hpp"
#include "base/limits.hpp"

namespace tortie::bird {
namespace {

using topology::SessionType;

/// It also keeps Ansible from taking the text for a dict.
constexpr std::string_view roster_heading = "expectation-1 ";

Roster::Class class_around(const topology::Topology& topology, topology::NodeId id) {
  Roster::Class likeness{.in_mesh = topology.cluster.in_mesh(id)};
  for (const topology::Session& session : topology.sampled.node_sessions(id)) {
    likeness.peers[{session.type, session.address.family}].insert(topology.classes.number_of(*session.peer));
  }
  return likeness;
}

Error bad_roster(std::string_view what) {
  return {ErrorKind::invalid_argument,
          fmt::format("expectation: {}. Pass it unchanged from the result of calico_topology_info, run with "
                      "expectation: true.",
                      what)};
}

const Json& roster_list(const Json& value) {
  if (!value.is_array()) {
    throw bad_roster("it lacks a list");
  }
  return value;
}

size_t roster_index(const Json& value, size_t count) {
  if (!value.is_number_integer() || value.get<int64_t>() < 0 || value.get<size_t>() >= count) {
    throw bad_roster("it refers to an entry that it doesn't have");
  }
  return value.get<size_t>();
}

SessionType roster_type(const Json& value) {
  return static_cast<SessionType>(roster_index(value, static_cast<size_t>(SessionType::node) + 1));
}

Address roster_address(const Json& value) {
  const auto address = parse_address(text_at(value, {}));
  if (!address) {
    throw bad_roster("it has an invalid address");
  }
  return *address;
}

/// Throws Json::exception where a row is too short or a value has the wrong type, as does roster_from.
Roster::Member member_from(const Json& row, const Roster& roster) {
  Roster::Member member{.name = row.at(0).get<std::string>(),
                        .stale = roster_index(row.at(1), 2) == 1,
                        .outside = roster_index(row.at(3), roster.routers.size())};
  for (size_t column = 4; column < row.size(); ++column) {
    const Address address = roster_address(row[column]);
    (address.family == 4 ? member.ipv4 : member.ipv6) = address;
    member.likeness = roster_index(row[2], roster.classes.size());
  }
  return member;
}

Roster roster_from(const Json& document) {
  Roster roster{.isolation = topology::findings_from(roster_list(document.at("isolation")))};
  const Json& classes = roster_list(document.at("classes"));
  for (const Json& row : classes) {
    Roster::Class& likeness = roster.classes.emplace_back();
    likeness.in_mesh = row.at(0).get<bool>();
    for (const Json& peers : roster_list(row.at(1))) {
      std::set<size_t>& numbers = likeness.peers[{roster_type(peers.at(0)), peers.at(1) == 4 ? 4 : 6}];
      for (const Json& number : roster_list(peers.at(2))) {
        numbers.insert(roster_index(number, classes.size()));
      }
    }
  }
  for (const Json& row : roster_list(document.at("routers"))) {
    Roster::Routers& routers = roster.routers.emplace_back();
    for (const Json& router : roster_list(row)) {
      routers.emplace(roster_address(router.at(0)), roster_type(router.at(1)));
    }
  }
  for (const Json& row : roster_list(document.at("members"))) {
    roster.members.push_back(member_from(row, roster));
  }
  return roster;
}

}  // namespace

const Roster::Member* Roster::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

Strings Roster::names() const {
  Strings all;
  std::ranges::transform(members, std::back_inserter(all), &Member::name);
  return all;
}

Roster roster_of(const topology::Survey& survey) {
  const topology::Topology& topology = survey.topology;
  Roster roster;
  for (const topology::NodeSet& alike : topology.classes.all()) {
    roster.classes.push_back(class_around(topology, alike.front()));
  }
  std::map<Roster::Routers, size_t> known;
  for (const topology::NodeId id : topology.cluster.everyone()) {
    Roster::Routers routers;
    for (const topology::Session& session : topology.peerings.outside_sessions(id)) {
      routers.emplace(session.address, session.type);
    }
    const auto [entry, is_new] = known.try_emplace(routers, roster.routers.size());
    if (is_new) {
      roster.routers.push_back(std::move(routers));
    }
    const topology::Node& node = topology.cluster.nodes[id];
    roster.members.push_back(
        {node.name, node.ipv4, node.ipv6, node.stale, topology.classes.number_of(id), entry->second});
  }
  std::ranges::copy_if(survey.findings, std::back_inserter(roster.isolation), [](const topology::Finding& finding) {
    return finding.code == topology::Code::isolated_node && finding.severity == topology::Severity::error;
  });
  return roster;
}

std::string write_roster(const Roster& roster) {
  Json members = Json::array();
  for (const Roster::Member& member : roster.members) {
    Json& row = members.emplace_back(Json::array({member.name, member.stale ? 1 : 0, member.likeness, member.outside}));
    for (const int family : topology::families) {
      if (const auto& address = member.address(family)) {
        row.push_back(address->text());
      }
    }
  }
  Json classes = Json::array();
  for (const Roster::Class& likeness : roster.classes) {
    Json peers = Json::array();
    for (const auto& [kind, numbers] : likeness.peers) {
      peers.push_back(Json::array({kind.first, kind.second, numbers}));
    }
    classes.push_back(Json::array({likeness.in_mesh, std::move(peers)}));
  }
  Json routers = Json::array();
  for (const Roster::Routers& each : roster.routers) {
    Json& row = routers.emplace_back(Json::array());
    for (const auto& [address, type] : each) {
      row.push_back(Json::array({address.text(), type}));
    }
  }
  std::string text = fmt::format("{}{}", roster_heading,
                                 to_text({{"members", std::move(members)},
                                          {"classes", std::move(classes)},
                                          {"routers", std::move(routers)},
                                          {"isolation", topology::to_json(roster.isolation)}}));
  const auto values = std::ranges::count_if(text, [](char mark) { return mark == ',' || mark == '['; });
  if (text.size() > limits::roster_bytes || static_cast<size_t>(values) >= limits::values / 2) {
    throw Error(
        ErrorKind::unsupported,
        fmt::format(
            "expectation: this cluster's is larger than {} MiB or {} values. List the sessions of a few nodes at a "
            "time with the nodes option.",
            limits::roster_bytes / limits::mebibyte, limits::values / 2));
  }
  return text;
}

Roster read_roster(std::string_view text) {
  text = trim(text);
  if (text.size() > limits::roster_bytes) {
    throw bad_roster(fmt::format("it is larger than {} MiB", limits::roster_bytes / limits::mebibyte));
  }
  if (!text.starts_with(roster_heading)) {
    throw bad_roster("it is not one that this release wrote");
  }
  try {
    return roster_from(parse_json(text.substr(roster_heading.size()), {"expectation", ErrorKind::invalid_argument}));
  } catch (const Json::exception&) {
    throw bad_roster("a part of it is missing or has the wrong type");
  }
}

}  // namespace tortie::bird
