#pragma once

#include <set>

#include "ipam/ledger.hpp"

namespace tortie::ipam {

/// The nodes that there are.
struct Nodes {
  struct Facts {
    /// Its name in Kubernetes, or "" for a host that is no Kubernetes node.
    std::string kubernetes_name;
    std::vector<Address> tunnels;
  };

  std::map<std::string, Facts> calico;
  /// Beside etcd, where they are known.
  std::optional<std::set<std::string>> kubernetes;

  void add(const Json& node);
  [[nodiscard]] bool has(const std::string& name) const {
    return calico.contains(name) || (kubernetes && kubernetes->contains(name));
  }
  /// Whether Calico has a Node of that name, whose Kubernetes Node is gone.
  [[nodiscard]] bool is_stale(const std::string& name) const;
};

/// An address of a pool that is in use, although IPAM could give it out.
struct Stray {
  std::string holder;
  std::string node;
};

/// The ledger, held against what uses its addresses.
struct Survey {
  Ledger ledger;
  Nodes nodes;
  /// Those that the ledger names, and that are known not to exist.
  std::set<std::string> gone;
  std::map<Address, Stray> strays;
};

Nodes read_nodes(const Cluster& cluster);

/// Sets each allocation's standing, `gone` and `strays`. Throws unless every possible owner can be read.
/// An owner exists before its address is allocated, so the ledger must have been read before this is called.
void find_owners(const Cluster& cluster, Survey& survey);
/// Sets `gone` alone, which is much less work.
void find_gone_nodes(const Cluster& cluster, Survey& survey);

/// All of the above, in the order that is safe.
Survey survey_cluster(const Cluster& cluster);

}  // namespace tortie::ipam
