#pragma once

#include "base/journal.hpp"

namespace tortie {

/// A file that we may not look at counts, so that its reader reports the denial and nobody takes the cluster for new.
bool has_content(const std::string& path);

/// What Calico's CNI configuration in `folder` says of its datastore, in the form of calico_host_info's `cni`.
Json find_calico_cni(const std::string& folder, Journal& journal);

struct ChosenFiles {
  /// Whether all its files exist. If not, it is the one to name in an error.
  bool found = false;
  /// Connection options, with nothing but addresses and paths.
  Json candidate;
};

/// The first of the candidates that is there. `cni` supplies missing etcd endpoints, and its files are tried last.
ChosenFiles choose_files(const Json& candidates, const Json& cni);

}  // namespace tortie
