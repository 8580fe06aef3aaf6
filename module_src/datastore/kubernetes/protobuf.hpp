#pragma once

#include <string_view>

#include "base/documents.hpp"

/// A list of Nodes is mostly images and conditions that Calico never looks at. In protobuf they can be stepped over,
/// where JSON must be read byte by byte. Field numbers are those of Kubernetes' generated.proto files.
namespace tortie {

inline constexpr std::string_view kubernetes_protobuf = "application/vnd.kubernetes.protobuf";

/// A NodeList, a PodList or a Status as its JSON would be, with only the fields that we use. Throws for anything else.
Json from_kubernetes_protobuf(std::string_view body, const Origin& origin);

}  // namespace tortie
