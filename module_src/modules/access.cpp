#include "modules/access.hpp"

#include <fmt/format.h>

#include <map>

#include "base/limits.hpp"
#include "net/ssh_session.hpp"
#include "policy/rules.hpp"

namespace tortie {
namespace {

constexpr const char* own_ssh = "this run's ssh";
constexpr const char* ssh_from_anywhere = "ssh, for which this run's source is not known (the option ssh can name it),";

[[noreturn]] void refuse_key(const Json& item, std::string_view key, std::string_view where, std::string_view wanted) {
  const Json& value = dig(item, {key});
  throw Error(
      ErrorKind::invalid_argument,
      fmt::format("{}.{} must be {}{}.", where, key, wanted,
                  value.is_null() ? "" : ", not " + quote(value.is_string() ? text_at(value, {}) : to_text(value))));
}

std::vector<Option> opening_keys(Option port) {
  return {
      std::move(port),
      {.name = "source", .description = "An address or a CIDR. Without it, no source may be newly blocked."},
      {.name = "nodes", .type = Type::list, .description = "The nodes that it is for. Without it, all."},
      {.name = "interface", .description = "The interface that it comes in by, if not that of the node's address."}};
}

void add_openings(const Task& task, std::string_view option, std::vector<guard::Opening>& openings) {
  const Json& items = task.option(option);
  if (items.size() > limits::flows) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} has more than the limit of {} items.", option, limits::flows));
  }
  for (size_t index = 0; index < items.size(); ++index) {
    const Json& given = items[index];
    const std::string where = fmt::format("{}[{}]", option, index);
    const int protocol = option == "ssh" ? policy::tcp : item::protocol(given, where);
    guard::Opening opening{.what = option == "ssh" ? "ssh" : where,
                           .protocol = protocol,
                           .port = item::port(given, protocol, where),
                           .source = item::network(given, "source", where),
                           .interface = text_at(given, {"interface"})};
    for (const Json& node : dig(given, {"nodes"})) {
      opening.nodes.push_back(text_at(node, {}));
    }
    openings.push_back(std::move(opening));
  }
}

/// As far as it can be told. The task's own port counts for every node.
std::vector<guard::Opening> this_runs_ssh(const Task& task) {
  const Json& is_remote = dig(task.login, {"is_ssh"});
  // With a local connection, a session is the operator's own way to the controller.
  const std::optional<SshSession> session = is_remote == false ? std::nullopt : ssh_session(is_remote == true);
  guard::Opening way{ssh_from_anywhere, policy::tcp};
  std::map<uint16_t, Strings> nodes_by_port;
  if (session) {
    const auto client = parse_address(session->client);
    if (client && !client->text().starts_with("127.") && client->text() != "::1") {
      way = {own_ssh, policy::tcp, 0, policy::alone(*client), {}, parse_address(session->server)};
    }
    nodes_by_port.try_emplace(session->port);
  } else {
    for (const Json& port : dig(task.login, {"ports"})) {
      if (const auto number = parse_decimal(text_at(port, {}), UINT16_MAX)) {
        nodes_by_port.try_emplace(static_cast<uint16_t>(*number));
      }
    }
  }
  if (nodes_by_port.empty()) {
    nodes_by_port.try_emplace(22);
  }
  for (const Json& noted : dig(task.login, {"noted"})) {
    nodes_by_port.try_emplace(noted.at("port").get<uint16_t>(), noted.at("nodes").get<Strings>());
  }
  std::vector<guard::Opening> openings;
  for (auto& [port, nodes] : nodes_by_port) {
    way.port = port;
    way.nodes = std::move(nodes);
    openings.push_back(way);
  }
  return openings;
}

}  // namespace

Option keep_open_option() {
  std::vector<Option> keys =
      opening_keys({.name = "port", .type = Type::integer, .description = "The port on the node."});
  keys.insert(keys.begin(), {.name = "protocol", .description = "A name or a number.", .fallback = R"("TCP")"});
  return {.name = "keep_open",
          .type = Type::list,
          .description = "Flows into the nodes that must not be newly blocked, besides ssh and the cluster's own.",
          .elements = Type::dict,
          .options = std::move(keys),
          .version_added = "1.1.0"};
}

Option ssh_option() {
  return {.name = "ssh",
          .type = Type::list,
          .description =
              "How Ansible reaches the nodes, in place of the ssh session that runs this task. A task with a "
              "local connection has none, and then no source may be newly blocked on ansible_port. An empty list "
              "guards no ssh.",
          .elements = Type::dict,
          .options = opening_keys({.name = "port", .type = Type::integer, .description = "sshd's.", .fallback = "22"}),
          .version_added = "1.1.0"};
}

guard::Access access_of(const Task& task) {
  guard::Access access;
  access.has_ssh = !task.option("ssh").is_null();
  add_openings(task, "ssh", access.openings);
  add_openings(task, "keep_open", access.openings);
  return access;
}

void note_login(Task& task, uint16_t port, const Strings& nodes) {
  task.login["noted"].push_back({{"port", port}, {"nodes", nodes}});
}

guard::Access completed(guard::Access given, Task& task) {
  if (!given.has_ssh) {
    std::vector<guard::Opening> own = this_runs_ssh(task);
    given.openings.insert(given.openings.begin(), own.begin(), own.end());
  }
  if (task.connection().type == DatastoreType::etcdv3) {
    given.etcd.insert(given.etcd.end(), task.connection().endpoints.begin(), task.connection().endpoints.end());
  }
  return given;
}

int item::protocol(const Json& item, std::string_view where) {
  const auto number = policy::protocol_number(dig(item, {"protocol"}));
  if (!number || *number == 0) {
    refuse_key(item, "protocol", where, "TCP, UDP, SCTP, ICMP, ICMPv6, UDPLite or a number from 1 to 255");
  }
  return *number;
}

uint16_t item::port(const Json& item, int protocol, std::string_view where) {
  const Json& given = dig(item, {"port"});
  if (!policy::has_ports(protocol)) {
    if (!given.is_null()) {
      refuse_key(item, "port", where, "left out for " + policy::protocol_name(protocol));
    }
    return 0;
  }
  if (!given.is_number_integer() || given < 1 || given > UINT16_MAX) {
    refuse_key(item, "port", where, "a number from 1 to 65535");
  }
  return given.get<uint16_t>();
}

std::optional<Network> item::network(const Json& item, std::string_view key, std::string_view where) {
  const auto network = parse_network_or_address(trim(text_at(item, {key})));
  if (!network && !dig(item, {key}).is_null()) {
    refuse_key(item, key, where, "an IP address or a CIDR");
  }
  return network ? std::optional(network->masked()) : std::nullopt;
}

std::optional<Address> item::address(const Json& item, std::string_view key, std::string_view where) {
  const auto address = parse_address(trim(text_at(item, {key})));
  if (!address && !dig(item, {key}).is_null()) {
    refuse_key(item, key, where, "an IP address");
  }
  return address;
}

}  // namespace tortie
