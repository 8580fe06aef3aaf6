#pragma once

#include <optional>
#include <vector>

#include "calico/kinds/kinds.hpp"

namespace tortie {

/// A stored resource as a definition for any cluster: without what the server, Calico's components or a tool put in
/// it, its owner's label included. Nothing for an object that is not somebody's configuration.
std::optional<Json> portable(const Kind& kind, const Json& resource);

/// Each exported file begins with this and its own path, which tells it from a copy and from anybody else's file.
/// calicoctl would take a comment above the dashes for a document without a kind.
inline constexpr std::string_view export_mark = "---\n# Exported by Tortie as ";

/// KINDS/NAME.yaml or KINDS/NAMESPACE/NAME.yaml.
std::string export_path(const Json& definition);

/// The text of a YAML file for each definition, by that path.
Json export_files(const std::vector<Json>& definitions);

}  // namespace tortie
