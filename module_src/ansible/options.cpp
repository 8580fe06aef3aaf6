#include "ansible/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/documents.hpp"
#include "base/file.hpp"

namespace tortie {
namespace {

std::string_view type_name(Type type) {
  constexpr std::array<std::string_view, 8> names{"str", "path", "bool", "int", "float", "list", "dict", "raw"};
  return names.at(static_cast<size_t>(type));
}

Json read_keys(const std::vector<Option>& options, Json given, const std::string& prefix, Journal& journal);

/// Coerces one option's value as Ansible's own modules would. Throws the reason when it can't.
class Coercion {
 public:
  /// `name` is the option's whole path, as in "flows[2].port".
  Coercion(const Option& option, std::string name, Journal& journal)
      : option_(option), name_(std::move(name)), journal_(journal) {}

  [[nodiscard]] Json to(Type type, Json value) const {
    switch (type) {
      case Type::str:
        return chosen(text(value));
      case Type::path:
        return home_expanded(text(value));
      case Type::boolean:
        return boolean(value);
      case Type::integer:
        return integer(value);
      case Type::number:
        return number(value);
      case Type::list:
        return list(std::move(value));
      case Type::dict:
        return dict(std::move(value));
      case Type::raw:
        break;
    }
    return value;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted, const Json& value) const {
    // Text meant for a dict, or with several lines, may be a credentials file.
    const bool showable =
        !option_.secret && value.is_primitive() && option_.type != Type::dict && !contains(text_at(value, {}), "\n");
    const std::string shown = value.is_string() ? quote(text_at(value, {})) : (showable ? to_text(value) : "");
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} must be {}, not {}.", name_, wanted, showable ? shown : std::string(type_word(value))));
  }

  [[nodiscard]] std::string text(const Json& value) const {
    if (value.is_number_float()) {
      refuse("quoted text (YAML reads 3.30 as the float 3.3)", value);
    }
    if (!value.is_string() && !value.is_number_integer()) {
      refuse("a string", value);
    }
    return value.is_string() ? value.get<std::string>() : to_text(value);
  }

  [[nodiscard]] std::string chosen(std::string given) const {
    if (option_.choices.empty()) {
      return given;
    }
    const std::string wanted = lower(trim(given));
    const auto found =
        std::ranges::find_if(option_.choices, [&](std::string_view choice) { return lower(choice) == wanted; });
    if (found == option_.choices.end()) {
      const Strings choices(option_.choices.begin(), option_.choices.end());
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{} must be one of {}, not {}.{}", name_, join(choices, ", "), quote(given),
                              did_you_mean(given, choices)));
    }
    return std::string(*found);
  }

  [[nodiscard]] bool boolean(const Json& value) const {
    const auto parsed = parse_boolean(value.is_string() ? value.get<std::string>() : to_text(value));
    if (!parsed) {
      refuse("true or false", value);
    }
    return *parsed;
  }

  [[nodiscard]] int64_t integer(const Json& value) const {
    const auto parsed = parse_integer(trim(value.is_string() ? value.get<std::string>() : to_text(value)));
    if (!parsed) {
      refuse("an integer", value);
    }
    return *parsed;
  }

  [[nodiscard]] double number(const Json& value) const {
    if (value.is_number()) {
      return value.get<double>();
    }
    const std::string_view digits = trim(text_at(value, {}));
    double parsed = 0;
    const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), parsed);
    if (error != std::errc() || stop != digits.data() + digits.size() || !std::isfinite(parsed)) {
      refuse("a number", value);
    }
    return parsed;
  }

  /// A template often yields a list or a dict as text, in JSON or in Python's spelling. Both are YAML.
  [[nodiscard]] Json reparsed(const Json& value) const {
    std::vector<Json> documents = parse_documents(text_at(value, {}), {name_, ErrorKind::invalid_argument});
    if (documents.size() != 1) {
      return value;
    }
    return std::move(documents.front());
  }

  [[nodiscard]] Json list(Json value) const {
    if (value.is_string()) {
      const std::string_view given = trim(text_at(value, {}));
      value = given.starts_with('[') && given.ends_with(']') ? reparsed(value) : Json(split(given, ','));
    } else if (value.is_number()) {
      value = Json::array({value});
    }
    if (!value.is_array()) {
      refuse("a list", value);
    }
    for (size_t i = 0; i < value.size(); ++i) {
      const std::string name = option_.options.empty() ? name_ : fmt::format("{}[{}]", name_, i);
      value[i] = Coercion(option_, name, journal_).to(option_.elements, std::move(value[i]));
    }
    return value;
  }

  [[nodiscard]] Json dict(Json value) const {
    if (trim(text_at(value, {})).starts_with('{')) {
      value = reparsed(value);
    }
    if (!value.is_object()) {
      refuse("a dict", value);
    }
    if (option_.options.empty()) {
      return value;
    }
    return read_keys(option_.options, std::move(value), name_ + ".", journal_);
  }

  const Option& option_;
  std::string name_;
  Journal& journal_;
};

/// Removes the option from `given`, under whichever of its names it came.
Json take_option(const Option& option, Json& given) {
  Json value;
  std::string_view used;
  std::vector<std::string_view> names = option.aliases;
  names.insert(names.begin(), option.name);
  std::string clash;
  for (const std::string_view name : names) {
    const auto found = given.find(name);
    if (found == given.end()) {
      continue;
    }
    if (value.is_null()) {
      value = std::move(*found);
      used = name;
    } else if (!found->is_null() && *found != value) {
      clash = fmt::format("{} and {} are the same option, with different values. Keep one.", used, name);
    }
    given.erase(found);
  }
  if (!clash.empty()) {
    throw Error(ErrorKind::invalid_argument, clash);
  }
  return value;
}

Json read_option(const Option& option, Json& given, const std::string& prefix, Journal& journal) {
  const std::string name = prefix + std::string(option.name);
  Json value = take_option(option, given);
  if (option.secret) {
    journal.keep_secret(text_at(value, {}));
  }
  if (value.is_null() && option.required) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is required.", name));
  }
  if (value.is_null()) {
    return option.fallback.empty() ? value : parse_json(option.fallback, {"a default", ErrorKind::internal});
  }
  return Coercion(option, name, journal).to(option.type, std::move(value));
}

Json read_keys(const std::vector<Option>& options, Json given, const std::string& prefix, Journal& journal) {
  Json checked = Json::object();
  Strings problems;
  Strings known;
  for (const Option& option : options) {
    known.emplace_back(option.name);
    known.insert(known.end(), option.aliases.begin(), option.aliases.end());
    try {
      checked[std::string(option.name)] = read_option(option, given, prefix, journal);
    } catch (const Error& problem) {
      problems.emplace_back(problem.what());
    }
  }
  constexpr size_t most_problems = 30;
  for (auto unknown = given.begin(); unknown != given.end() && problems.size() < most_problems; ++unknown) {
    problems.push_back(
        fmt::format("Unknown option {}.{}", quote(prefix + unknown.key()), did_you_mean(unknown.key(), known)));
  }
  if (!problems.empty()) {
    throw Error(ErrorKind::invalid_argument, join(problems, " "));
  }
  return checked;
}

}  // namespace

Json read_options(const std::vector<Option>& options, Json given, Journal& journal) {
  return read_keys(options, std::move(given), "", journal);
}

Json describe(const std::vector<Option>& options) {
  Json all = Json::object();
  for (const Option& option : options) {
    Json& entry = all[std::string(option.name)];
    entry = {{"description", option.description}, {"type", type_name(option.type)}};
    if (option.required) {
      entry["required"] = true;
    }
    if (!option.fallback.empty()) {
      entry["default"] = parse_json(option.fallback, {"a default", ErrorKind::internal});
    }
    if (!option.choices.empty()) {
      entry["choices"] = option.choices;
    }
    if (!option.aliases.empty()) {
      entry["aliases"] = option.aliases;
    }
    if (option.type == Type::list) {
      entry["elements"] = type_name(option.elements);
    }
    if (!option.options.empty()) {
      entry["suboptions"] = describe(option.options);
    }
    if (!option.version_added.empty()) {
      entry["version_added"] = option.version_added;
    }
  }
  return all;
}

}  // namespace tortie
