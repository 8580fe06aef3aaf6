#pragma once

#include "base/text.hpp"

namespace tortie {

/// What a write does about a new finding of severity error.
enum class OnHarm { automatic, fail, warn, ignore };

/// The public words, in the order of the enum.
inline const Strings on_harm_words = {"auto", "fail", "warn", "ignore"};

/// Throws `invalid_argument` for any other word.
OnHarm parse_on_harm(std::string_view word);

/// Whether the roles keep what is live in place of a harmful change that nobody asked for.
inline bool holds_back(OnHarm on_harm) { return on_harm == OnHarm::automatic || on_harm == OnHarm::fail; }

}  // namespace tortie
