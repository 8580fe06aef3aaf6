#pragma once

#include "connection/settings.hpp"

namespace tortie {

/// What one context of a kubeconfig says. The files that it names are not read yet: an option may override them.
struct KubeContext {
  Settings settings;
  std::string server_name;
  std::string token_file;
  std::optional<CredentialPlugin> plugin;
  Strings impersonation;
};

/// Merges the files of a path list as kubectl does, or reads a whole kubeconfig given as text.
/// An empty `context` means the current one.
KubeContext read_kubeconfig(const Setting& kubeconfig, const std::string& context);

}  // namespace tortie
