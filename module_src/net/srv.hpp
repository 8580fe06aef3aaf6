#pragma once

#include <string>

#include "base/deadline.hpp"
#include "base/text.hpp"

namespace tortie {

/// The HOST:PORT of each SRV record of `name`; none when DNS says that there are none. Throws `dns` without an answer.
Strings lookup_srv(const std::string& name, const Deadline& deadline);

}  // namespace tortie
