#include "modules/bgp_expectation_source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/file.hpp"
#include "modules/bgp_resources.hpp"

namespace tortie {
namespace {

/// What calico-node calls this host, or else what it would by default.
std::string own_node_name() {
  try {
    return std::string(trim(read_file("/var/lib/calico/nodename", "Calico's node name")));
  } catch (const Error&) {
    std::array<char, 256> name{};
    return ::gethostname(name.data(), name.size() - 1) == 0 ? lower(name.data()) : "";
  }
}

/// BIRD's router ID is the Node's IPv4 address, unless CALICO_ROUTER_ID is set.
std::optional<topology::NodeId> identify_node(const topology::Cluster& cluster,
                                              const std::vector<bird::Daemon>& daemons) {
  const auto named = cluster.find(own_node_name());
  for (const bird::Daemon& daemon : daemons) {
    if (daemon.status.router_id) {
      const auto holders = cluster.holders(*daemon.status.router_id);
      if (!holders.empty() && std::ranges::find(holders, named) == holders.end()) {
        return holders.front();
      }
    }
  }
  return named;
}

}  // namespace

ExpectationSource::ExpectationSource(Task& task) : task_(task) {
  if (const Json& given = task.option("topology"); !given.is_null()) {
    expectation_ = bird::expect(given, task.text("node"));
    due_.reset();
  } else if (!task.flag("use_datastore")) {
    due_.reset();
  }
}

void ExpectationSource::read(const std::vector<bird::Daemon>& daemons) {
  const Deadline share = task_.deadline.within(task_.deadline.remaining() / 2);
  const auto store = open_datastore(task_.connection(), share, task_.journal);
  // One attempt, where a list would go on trying a dead datastore for all of its share.
  store->probe();
  const topology::Topology topology(read_bgp_resources(task_, *store, share));

  const std::string& name = task_.text("node");
  const auto node = name.empty() ? identify_node(topology.cluster, daemons) : topology.cluster.find(name);
  expectation_ = bird::expect(topology, node);
  if (node) {
    shortfall_.clear();
  } else if (name.empty()) {
    shortfall_ = "no Node has BIRD's router ID or this host's name. Set the node option.";
  } else {
    shortfall_ = fmt::format("there is no Node {}.{}", quote(name),
                             did_you_mean(name, topology.cluster.names(topology.cluster.everyone())));
  }
}

bool ExpectationSource::refresh(const std::vector<bird::Daemon>& daemons) {
  const double started = task_.deadline.elapsed();
  if (!due_ || started < *due_) {
    return false;
  }
  try {
    read(daemons);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::invalid_argument) {
      throw;
    }
    if (expectation_.node.empty()) {
      shortfall_ = error.what();
    }
    if (!is_transient(error.kind())) {
      due_.reset();
      return true;
    }
  }
  // Every node of a large cluster may be doing this: the dearer a read is, the rarer.
  const double now = task_.deadline.elapsed();
  due_ = now + std::clamp(10 * (now - started), 2.0, 30.0);
  return true;
}

}  // namespace tortie
