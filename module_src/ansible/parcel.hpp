#pragma once

#include "base/json.hpp"

namespace tortie {

/// What one task leaves for a later one, as a text. Ansible would walk through a structure again for every host.
std::string as_parcel(const Json& content);

/// The reverse. Throws `invalid_argument`, naming `option`, for any other text.
Json open_parcel(std::string_view text, const std::string& option);

}  // namespace tortie
