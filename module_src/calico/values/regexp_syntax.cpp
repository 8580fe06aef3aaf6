#include "calico/values/regexp_syntax.hpp"

#include <re2/re2.h>

#include <string>

#include "base/limits.hpp"

namespace tortie {
namespace {

/// Go's syntax is RE2's, except that it also names a group with (?<name>, and has no \C.
std::string in_re2_syntax(std::string pattern) {
  static const RE2 named_group(R"(\(\?<(\w))");
  static const RE2 any_byte(R"(((?:^|[^\\])(?:\\\\)*)\\C)");
  RE2::GlobalReplace(&pattern, named_group, R"((?P<\1)");
  RE2::GlobalReplace(&pattern, any_byte, R"(\1\\y)");
  return pattern;
}

}  // namespace

std::string_view regexp_syntax_error(std::string_view pattern) {
  if (pattern.size() > 16 * limits::kibibyte) {
    return "it is longer than the limit of 16 KiB";
  }
  RE2::Options options(RE2::Quiet);
  // Only the parser's verdict matters, so the compiler may give up early.
  options.set_max_mem(64 * limits::kibibyte);
  switch (RE2(in_re2_syntax(std::string(pattern)), options).error_code()) {
    case RE2::NoError:
    case RE2::ErrorPatternTooLarge:
      return "";
    case RE2::ErrorBadEscape:
      return "an escape is unknown (there are no back-references)";
    case RE2::ErrorBadCharClass:
    case RE2::ErrorBadCharRange:
      return "a character range runs backwards, or a class is unknown";
    case RE2::ErrorMissingBracket:
      return "a '[' is not closed";
    case RE2::ErrorMissingParen:
      return "a '(' is not closed";
    case RE2::ErrorUnexpectedParen:
      return "a ')' closes nothing";
    case RE2::ErrorTrailingBackslash:
      return "it ends in a backslash";
    case RE2::ErrorRepeatArgument:
      return "a repetition has nothing to repeat";
    case RE2::ErrorRepeatSize:
      return "a repeat count is above 1000 or runs backwards, or nested counts multiply to more than 1000";
    case RE2::ErrorRepeatOp:
      return "a repetition is repeated";
    case RE2::ErrorBadPerlOp:
      return "look-ahead and look-behind are not supported, and the flags are i, m, s and U";
    case RE2::ErrorBadNamedCapture:
      return "a group's name must be a word";
    default:
      return "it can't be parsed";
  }
}

}  // namespace tortie
