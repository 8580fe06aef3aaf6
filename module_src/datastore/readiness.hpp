#pragma once

#include "datastore/datastore.hpp"

namespace tortie {

enum class Quorum { any, majority, all };

struct EndpointState {
  std::string url;
  /// Nothing when a read succeeded.
  std::optional<Error> failure;
};

struct Readiness {
  std::vector<EndpointState> endpoints;
  size_t needed = 0;
  /// As Datastore::certificates, over all endpoints.
  Json certificates = Json::array();

  /// When too few are ready, the kind of failure to act on.
  [[nodiscard]] std::optional<ErrorKind> shortfall() const;
};

/// Probes every endpoint at once, until enough can be read, enough never will, or the deadline.
Readiness wait_for_endpoints(const Connection& connection, Quorum quorum, const Deadline& deadline, Journal& journal);

}  // namespace tortie
