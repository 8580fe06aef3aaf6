#pragma once

#include <optional>

#include "datastore/datastore.hpp"
#include "datastore/policy_names.hpp"

namespace tortie {

/// Which CRDs a cluster has.
enum class CrdGroup {
  /// crd.projectcalico.org/v1: Calico keeps its own metadata in an annotation, and shows another UID.
  v1,
  /// projectcalico.org/v3: stored as shown.
  native,
};

std::string_view api_version_of(CrdGroup group);
std::string_view plural_in(CrdGroup group, const Kind& kind);

/// A custom resource in v3 form. Throws `protocol` when Calico couldn't decode its metadata either, or it is damaged.
Json resource_from_crd(const Kind& kind, Json raw, CrdGroup group);

/// The custom resource to send for `resource`: a new one, or the current one with just the differences applied.
Json resource_to_crd(const Ref& ref, const std::optional<Stored>& current, const Json& resource, CrdGroup group,
                     const StoredName& new_name = {});

}  // namespace tortie
