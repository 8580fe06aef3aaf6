#pragma once

#include <string_view>

namespace tortie {

/// Why Go's `regexp` would not compile `pattern`, or nothing if it would. A pattern over 16 KiB is refused unread.
std::string_view regexp_syntax_error(std::string_view pattern);

}  // namespace tortie
