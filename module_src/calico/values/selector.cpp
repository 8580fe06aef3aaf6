#include "calico/values/selector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace tortie {

struct Selector::Expression {
  /// `==` is `in` with one value, and `!=` and `not in` are their negations. `all()` is an empty `all_of`.
  enum class Test { all_of, any_of, global, has, in, contains, starts_with, ends_with };

  Test test = Test::all_of;
  bool negated = false;
  std::string key;
  Strings values;
  std::vector<Expression> operands;

  [[nodiscard]] bool holds(const Json& labels) const { return passes(labels) != negated; }
  [[nodiscard]] bool uses_global() const {
    return test == Test::global || std::ranges::any_of(operands, &Expression::uses_global);
  }

 private:
  [[nodiscard]] bool passes(const Json& labels) const {
    const auto operand_holds = [&](const Expression& operand) { return operand.holds(labels); };
    if (test == Test::all_of) {
      return std::ranges::all_of(operands, operand_holds);
    }
    if (test == Test::any_of) {
      return std::ranges::any_of(operands, operand_holds);
    }
    if (test == Test::global) {
      return true;
    }
    const Json& label = dig(labels, {key});
    if (!label.is_string()) {
      return false;
    }
    const auto& value = label.get_ref<const std::string&>();
    switch (test) {
      case Test::in:
        return std::ranges::find(values, value) != values.end();
      case Test::contains:
        return contains(value, values.front());
      case Test::starts_with:
        return value.starts_with(values.front());
      case Test::ends_with:
        return value.ends_with(values.front());
      default:
        return true;
    }
  }
};

namespace {

/// Accepts what libcalico-go's selector.Parse accepts, within our limits on size and nesting.
class SelectorParser {
 public:
  using Expression = Selector::Expression;
  using Test = Expression::Test;

  explicit SelectorParser(std::string_view text) : text_(text), rest_(text) {}

  Expression parse() {
    if (text_.size() > limits::selector_bytes) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("it is longer than the limit of {} bytes", limits::selector_bytes));
    }
    skip_blanks();
    Expression root = rest_.empty() ? Expression{} : chain(Test::any_of, 0);
    skip_blanks();
    if (!rest_.empty()) {
      fail("'&&', '||' or the end");
    }
    return root;
  }

 private:
  static constexpr size_t longest_key = 512;
  static constexpr std::string_view key_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";

  [[noreturn]] void fail(std::string_view expected) const {
    if (rest_.empty()) {
      throw Error(ErrorKind::invalid_argument, fmt::format("expected {} at its end", expected));
    }
    const bool line_break = rest_.front() == '\n' || rest_.front() == '\r';
    throw Error(ErrorKind::invalid_argument,
                fmt::format("expected {} at character {}{}", expected, text_.size() - rest_.size() + 1,
                            line_break ? ", where there is a line break (in YAML, write >- in place of > or |)" : ""));
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(std::string_view token) {
    skip_blanks();
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!take(token)) {
      fail(quote(token));
    }
  }

  /// An operator of one or two words, which need no gap between them but must not run into a key.
  bool take_words(std::string_view first, std::string_view second = "") {
    const std::string_view start = rest_;
    if (take(first) && take(second) && rest_.substr(0, 1).find_first_of(key_characters) != 0) {
      return true;
    }
    rest_ = start;
    return false;
  }

  std::string key() {
    skip_blanks();
    const std::string_view name = rest_.substr(0, rest_.find_first_not_of(key_characters));
    if (name.empty() || name.size() > longest_key) {
      fail(name.empty() ? "a label" : "a label of at most 512 characters");
    }
    rest_.remove_prefix(name.size());
    return std::string(name);
  }

  bool at_string() {
    skip_blanks();
    return rest_.starts_with('"') || rest_.starts_with('\'');
  }

  std::string string() {
    if (!at_string()) {
      fail("a value in quotes");
    }
    const size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) {
      fail("a closing quote for the value");
    }
    std::string value(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return value;
  }

  Strings set() {
    expect("{");
    Strings values;
    while (at_string()) {
      values.push_back(string());
      if (!take(",")) {
        break;
      }
    }
    expect("}");
    return values;
  }

  /// Operands joined by `||`, or by the tighter `&&`.
  Expression chain(Test test, size_t depth) {
    Expression joined{.test = test};
    do {
      joined.operands.push_back(test == Test::any_of ? chain(Test::all_of, depth) : negation(depth));
    } while (take(test == Test::any_of ? "||" : "&&"));
    if (joined.operands.size() == 1) {
      return std::move(joined.operands.front());
    }
    return joined;
  }

  Expression negation(size_t depth) {
    bool negated = false;
    while (take("!")) {
      negated = !negated;
    }
    Expression operand = atom(depth);
    operand.negated = operand.negated != negated;
    return operand;
  }

  Expression atom(size_t depth) {
    Expression inner;
    if (take("(")) {
      if (depth == limits::selector_nesting) {
        throw Error(ErrorKind::invalid_argument,
                    fmt::format("its parentheses nest deeper than the limit of {}", limits::selector_nesting));
      }
      inner = chain(Test::any_of, depth + 1);
    } else if (take("has(")) {
      inner = {.test = Test::has, .key = key()};
    } else if (take("global(")) {
      inner.test = Test::global;
    } else if (!take("all(")) {
      return comparison();
    }
    expect(")");
    return inner;
  }

  Expression comparison() {
    Expression result{.test = Test::in, .key = key()};
    result.negated = take("!=");
    if (result.negated || take("==")) {
      result.values = {string()};
      return result;
    }
    result.negated = take_words("not", "in");
    if (result.negated || take_words("in")) {
      result.values = set();
      return result;
    }
    if (take_words("contains")) {
      result.test = Test::contains;
    } else if (take_words("starts", "with")) {
      result.test = Test::starts_with;
    } else if (take_words("ends", "with")) {
      result.test = Test::ends_with;
    } else {
      fail("==, !=, in, not in, contains, starts with or ends with");
    }
    result.values = {string()};
    return result;
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Selector::Selector(std::string_view text) {
  try {
    root_ = std::make_shared<const Expression>(SelectorParser(text).parse());
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("The selector {} is not valid: {}.", quote(text), error.what()));
  }
}

bool Selector::matches(const Json& labels) const { return root_->holds(labels); }

bool Selector::is_global() const { return root_->test == Expression::Test::global && !root_->negated; }

bool Selector::uses_global() const { return root_->uses_global(); }

std::string selector_error(std::string_view text) {
  try {
    SelectorParser(text).parse();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace tortie
