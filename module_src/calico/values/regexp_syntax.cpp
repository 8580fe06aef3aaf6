#include "calico/values/regexp_syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "calico/values/scalars.hpp"

namespace tortie {
namespace {

class RegexpChecker {
 public:
  explicit RegexpChecker(std::string_view pattern) : rest_(pattern) {}

  std::string_view check() {
    while (!rest_.empty() && error_.empty()) {
      step();
    }
    return error_.empty() && group_copies_.size() > 1 ? "a '(' is not closed" : error_;
  }

 private:
  enum class Last { nothing, operand, repetition };
  /// Stands in for the code of an escape that is a whole class, or that we do not decode.
  static constexpr int no_code = -1;

  bool take(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    rest_.remove_prefix(found ? prefix.size() : 0);
    return found;
  }

  bool take_one_of(std::string_view characters) {
    const bool found = !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// The text before `end`, taking both; nothing, taking neither, if `end` never comes.
  std::optional<std::string_view> take_until(std::string_view end) {
    const auto at = rest_.find(end);
    if (at == std::string_view::npos) {
      return std::nullopt;
    }
    const auto text = rest_.substr(0, at);
    rest_.remove_prefix(at + end.size());
    return text;
  }

  void require(bool condition, std::string_view error) {
    if (!condition && error_.empty()) {
      error_ = error;
    }
  }

  void step() {
    if (take_one_of("*+?") || take_count()) {
      require(last_ != Last::nothing, "a repetition has nothing to repeat");
      require(last_ != Last::repetition, "a repetition is repeated");
      take("?");
      last_ = Last::repetition;
      return;
    }
    group_copies_.back() = std::max(group_copies_.back(), std::exchange(operand_copies_, 1));
    if (take("(")) {
      open_group();
    } else if (take("|")) {
      last_ = Last::nothing;
    } else {
      operand();
      last_ = Last::operand;
    }
  }

  /// Go limits the product of the counts around any one operand.
  void multiply_operand(std::uint64_t count) {
    operand_copies_ *= count;
    require(operand_copies_ <= 1000, "nested repeat counts multiply to more than 1000");
  }

  void operand() {
    if (take(")")) {
      close_group();
    } else if (take("[")) {
      character_class();
    } else if (take("\\Q")) {
      if (!take_until("\\E")) {
        rest_ = {};
      }
    } else if (!take("\\A") && !take("\\z") && !take("\\b") && !take("\\B")) {
      character();
    }
  }

  /// Takes {n}, {n,} or {n,m}. Any other brace is a literal.
  bool take_count() {
    const auto end = rest_.starts_with('{') ? rest_.find_first_not_of("0123456789,", 1) : rest_.size();
    if (end >= rest_.size() || rest_[end] != '}') {
      return false;
    }
    const auto bounds = split_fields(rest_.substr(1, end - 1), ',');
    const auto padded = [](std::string_view bound) { return bound.size() > 1 && bound.front() == '0'; };
    if (bounds.size() > 2 || bounds.front().empty() || std::any_of(bounds.begin(), bounds.end(), padded)) {
      return false;
    }
    const auto least = parse_decimal(bounds.front(), 1000);
    const auto most = bounds.back().empty() ? least : parse_decimal(bounds.back(), 1000);
    require(least && most && *least <= *most, "a repeat count is above 1000 or runs backwards");
    multiply_operand(bounds.back().empty() ? std::max<std::uint64_t>(most.value_or(1), 1) : most.value_or(1));
    rest_.remove_prefix(end + 1);
    return true;
  }

  void open_group() {
    if (take("?P<") || take("?<")) {
      const auto name = take_until(">").value_or("");
      const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
      require(!name.empty() && std::all_of(name.begin(), name.end(), is_word),
              "look-behind is not supported, and a group's name must be a word");
    } else if (take("?")) {
      take_flags();
      require(!take("-") || take_flags(), "a flag is missing after '-'");
      if (take(")")) {
        last_ = last_ == Last::nothing ? Last::nothing : Last::operand;
        return;
      }
      require(take(":"), "look-ahead is not supported, and the flags are i, m, s and U");
    }
    group_copies_.push_back(1);
    last_ = Last::nothing;
  }

  void close_group() {
    require(group_copies_.size() > 1, "a ')' closes nothing");
    if (group_copies_.size() > 1) {
      operand_copies_ = group_copies_.back();
      group_copies_.pop_back();
    }
  }

  bool take_flags() {
    const auto before = rest_.size();
    while (take_one_of("imsU")) {
    }
    return rest_.size() < before;
  }

  void character_class() {
    take("^");
    for (bool first = true; error_.empty() && (first || !take("]")); first = false) {
      if (rest_.empty()) {
        require(false, "a '[' is not closed");
      } else if (!take_named_class()) {
        const int low = character();
        if (low != no_code && rest_.size() > 1 && rest_[1] != ']' && take("-")) {
          const bool ascii = static_cast<unsigned char>(rest_.front()) < 0x80;
          require(character() >= low || !ascii, "a character range runs backwards");
        }
      }
    }
  }

  bool take_named_class() {
    // Bounded, so that a long run of "[:" is not searched once for each of them.
    if (!rest_.starts_with("[:") || rest_.substr(2, 64).find(":]") == std::string_view::npos) {
      return false;
    }
    take("[:");
    take("^");
    const auto known = split_fields(
        "alnum alpha ascii blank cntrl digit graph lower print punct space upper "
        "word xdigit",
        ' ');
    require(std::find(known.begin(), known.end(), take_until(":]")) != known.end(), "a [:class:] is unknown");
    return true;
  }

  /// Takes a literal or an escape, and gives its code.
  int character() {
    const bool escaped = take("\\");
    if (rest_.empty()) {
      require(false, "it ends in a backslash");
      return no_code;
    }
    const auto code = static_cast<unsigned char>(rest_.front());
    if (escaped && (std::isalnum(code) != 0 || code >= 0x80)) {
      return lettered_escape();
    }
    rest_.remove_prefix(1);
    return code < 0x80 ? code : no_code;
  }

  int lettered_escape() {
    constexpr std::string_view controls = "abtnvfr";  // In the order of their codes, from 7.
    const auto control = controls.find(rest_.front());
    if (take_one_of("afnrtv")) {
      return 7 + static_cast<int>(control);
    }
    if (take_one_of("dDsSwW")) {
      return no_code;
    }
    if (take_one_of("pP")) {
      require(take("{") ? take_unicode_category() : take_one_of("CLMNPSZ"),
              "a Unicode class must be a general category, such as L or Nd");
      return no_code;
    }
    if (take("x")) {
      const bool braced = take("{");
      const auto digits = braced ? take_until("}").value_or("") : rest_.substr(0, 2);
      rest_.remove_prefix(braced ? 0 : digits.size());
      return character_code(digits, 16, braced ? 1 : 2);
    }
    const auto octal = rest_.substr(0, std::min<std::size_t>(rest_.find_first_not_of("01234567"), 3));
    rest_.remove_prefix(octal.size());
    return character_code(octal, 8, octal.starts_with('0') ? 1 : 2);
  }

  /// Go knows the scripts too, but which ones depends on the release that Calico was built with.
  bool take_unicode_category() {
    take("^");
    const auto known = split_fields(
        "Any C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs",
        ' ');
    return std::find(known.begin(), known.end(), take_until("}")) != known.end();
  }

  int character_code(std::string_view digits, int base, std::size_t fewest_digits) {
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
    require(digits.size() >= fewest_digits && error == std::errc() && end == digits.data() + digits.size() &&
                code <= 0x10FFFF,
            "an escape is unknown (there are no back-references)");
    return static_cast<int>(code);
  }

  std::string_view rest_;
  std::string_view error_;
  Last last_ = Last::nothing;
  /// How often counts repeat the most repeated part: of the last operand, and of the pattern and each open group.
  std::uint64_t operand_copies_ = 1;
  std::vector<std::uint64_t> group_copies_{1};
};

}  // namespace

std::string_view regexp_syntax_error(std::string_view pattern) { return RegexpChecker(pattern).check(); }

}  // namespace tortie
