#pragma once

#include <string_view>

namespace tortie {

/// Why Go's `regexp` would not compile `pattern`, or nothing if it would. Felix compiles these
/// patterns, and its dialect is neither POSIX's nor std::regex's: it has flags but no look-around
/// or back-references. The names of Unicode classes and the size of the result are not checked.
std::string_view regexp_syntax_error(std::string_view pattern);

}  // namespace tortie
