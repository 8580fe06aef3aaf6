#pragma once

#include <map>

#include "bgp/topology/migration.hpp"

namespace tortie::topology {

/// "namespace/name", by Node.
using PodsByNode = std::map<std::string, Strings>;

/// The pods that the steps cut off for a moment, as IPAM knows them. Nothing, with a warning, if it can't be read.
std::optional<PodsByNode> read_interrupted_pods(Datastore& store, Journal& journal, const Resources& stored,
                                                const Migration& migration);

/// One sentence for each step that cuts pods off.
Strings interruptions(const Migration& migration, const std::optional<PodsByNode>& pods);

/// Plain text for a change request: each step's changes, its sessions, and the pods that will feel it.
Strings preview_of(const Migration& migration, const std::optional<PodsByNode>& pods);

/// The end of that text. `unready` has what is wrong on each host whose sessions are not as expected.
Strings verdict_on(bool check_first, const std::map<std::string, std::string>& unready);

}  // namespace tortie::topology
