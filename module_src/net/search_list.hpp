#pragma once

#include <string>

#include "base/text.hpp"

namespace tortie {

/// The absolute names that the system's resolver would try for `name`, in its order.
/// c-ares walks the same list, but gives up at the domain "." and at the first SERVFAIL, where the system's goes on.
Strings search_names(const std::string& name, const Strings& domains, int ndots);

/// The same, with this host's search list.
Strings search_names(const std::string& name);

}  // namespace tortie
