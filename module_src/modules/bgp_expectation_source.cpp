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

}  // namespace

ExpectationSource::ExpectationSource(Task& task) : task_(task) {
  const Json& topology = task.option("topology");
  if (const std::string& text = task.text("expectation"); !text.empty()) {
    if (!topology.is_null()) {
      throw Error(ErrorKind::invalid_argument, "expectation and topology are both set. Remove one.");
    }
    given_ = bird::read_roster(text);
    adopt(*given_, {});
  } else if (!topology.is_null()) {
    expectation_ = bird::expect(topology, task.text("node"));
    due_.reset();
  } else if (!task.flag("use_datastore")) {
    due_.reset();
  }
}

void ExpectationSource::adopt(const bird::Roster& roster, const std::vector<bird::Daemon>& daemons) {
  std::vector<Address> router_ids;
  for (const bird::Daemon& daemon : daemons) {
    if (daemon.status.router_id) {
      router_ids.push_back(*daemon.status.router_id);
    }
  }
  const std::string& name = task_.text("node");
  const auto* node = name.empty() ? bird::identify(roster, router_ids, own_node_name()) : roster.find(name);
  expectation_ = bird::expect(roster, node);
  if (node != nullptr) {
    shortfall_.clear();
  } else if (name.empty()) {
    shortfall_ = "no Node has BIRD's router ID or this host's name. Set the node option.";
  } else {
    shortfall_ = fmt::format("there is no Node {}.{}", quote(name), did_you_mean(name, roster.names()));
  }
}

void ExpectationSource::read(const std::vector<bird::Daemon>& daemons) {
  const Deadline share = task_.deadline.within(task_.deadline.remaining() / 2);
  const auto store = open_datastore(task_.connection(), share, task_.journal);
  // One attempt, where a list would go on trying a dead datastore for all of its share.
  store->probe();
  adopt(bird::roster_of(topology::Survey(read_bgp_resources(task_, *store, share))), daemons);
}

bool ExpectationSource::refresh(const std::vector<bird::Daemon>& daemons) {
  const double started = task_.deadline.elapsed();
  if (!due_ || started < *due_) {
    return false;
  }
  if (given_) {
    // Only now is the router ID known.
    adopt(*given_, daemons);
    due_.reset();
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
