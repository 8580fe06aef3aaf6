#pragma once

#include "ipam/survey.hpp"
#include "ipam/writer.hpp"

namespace tortie::ipam {

struct Leaver {
  std::string name;
  /// Go on although it seems to be running.
  bool force = false;
};

/// Takes one node out of Calico: first its objects, through the caller's batch, and then its addresses. So no address
/// is free while an object still names it.
class NodeRemoval {
 public:
  /// Reads all that it needs, and writes nothing. Throws `in_use`.
  NodeRemoval(Cluster cluster, Leaver leaver);

  /// A stage for its endpoints, peers and settings, and on etcd one for its Node.
  [[nodiscard]] std::vector<std::vector<Change>> deletions() const;
  /// Frees its addresses, and gives up its blocks. Throws at the end if some block can't be read.
  void free_addresses(Writer& writer, Journal& journal) const;

 private:
  void require_gone() const;
  [[nodiscard]] std::vector<Ref> objects_on_node(const Kind& kind) const;

  Cluster cluster_;
  Leaver leaver_;
  Survey survey_;
  std::vector<Affinity> affinities_;
  std::vector<Ref> workloads_;
};

}  // namespace tortie::ipam
