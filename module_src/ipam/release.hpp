#pragma once

#include "ipam/writer.hpp"

namespace tortie::ipam {

struct ReleaseRequest {
  /// Nothing for all that are leaked.
  std::optional<std::vector<Address>> addresses;
  double min_age = 0;
  /// Counts for named addresses only.
  bool force = false;
  /// Seconds since 1970.
  int64_t now = 0;
};

using KeptListener = std::function<void(const Address& address, const std::string& why)>;

/// Frees what it safely can. Throws before any write unless all owners can be read, and after the last one if a block
/// that matters can't be.
void release_addresses(const Cluster& cluster, const ReleaseRequest& request, Writer& writer, const KeptListener& keep);

}  // namespace tortie::ipam
