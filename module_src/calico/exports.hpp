#pragma once

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// Turns the `metadata` that kubectl prints into what Calico shows: the labels and annotations packed in
/// projectcalico.org/metadata are unpacked, and kubectl's own record goes. Gives the paths of the entries whose packed
/// copy won over another value.
Strings unpack_exported_metadata(Json& metadata);

}  // namespace tortie
