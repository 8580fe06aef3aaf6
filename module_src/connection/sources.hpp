#pragma once

#include "connection/settings.hpp"

namespace tortie {

/// From a module's checked connection options.
Settings settings_from_options(const Json& options);

/// From a calicoctl.cfg, as strictly as calicoctl reads it.
Settings settings_from_calicoctl_config(const std::string& path);

/// The variables of calicoctl and of kubernetes.core.
struct Environment {
  Settings settings;
  /// The names of those that are set.
  Strings variables;
  /// K8S_AUTH_* variables that describe another cluster than calicoctl's do, and so were left out.
  Strings overruled;
};

Environment read_environment();

}  // namespace tortie
