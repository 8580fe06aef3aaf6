#include "ansible/invocation.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "base/encoding.hpp"
#include "base/file.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace tortie {
namespace {

Json read_arguments(const std::string& path) {
  const Origin origin{"the arguments file", ErrorKind::invalid_argument};
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) {
    throw Error(
        origin.error_kind,
        fmt::format("cannot open the arguments file: {}. Give the path of a JSON file, or - for standard input.",
                    std::strerror(errno)));
  }
  Json arguments =
      parse_json(to_utf8(read_descriptor(file.get(), origin, limits::arguments_bytes)).value_or(""), origin);
  if (!arguments.is_object()) {
    throw Error(origin.error_kind, fmt::format("the arguments must be one JSON object, not {}.", type_word(arguments)));
  }
  // The wrapper that Python modules get, which people copy when they run a module by hand.
  if (arguments.size() == 1 && dig(arguments, {"ANSIBLE_MODULE_ARGS"}).is_object()) {
    return std::move(arguments.front());
  }
  return arguments;
}

/// A mode that we can't read must not turn a dry run into a real one.
bool mode_flag(const Json& arguments, std::string_view name) {
  const Json& value = dig(arguments, {name});
  const auto flag =
      value.is_null() ? false : parse_boolean(value.is_string() ? value.get<std::string>() : to_text(value));
  if (!flag) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} must be true or false.", name));
  }
  return *flag;
}

}  // namespace

Invocation read_invocation(const std::string& path) {
  Json arguments = read_arguments(path);
  const Json& verbosity = dig(arguments, {"_ansible_verbosity"});
  Invocation invocation{.module = module_named_by(text_at(arguments, {"_ansible_module_name"})),
                        .check_mode = mode_flag(arguments, "_ansible_check_mode"),
                        .diff = mode_flag(arguments, "_ansible_diff"),
                        .verbosity = verbosity.is_number_integer() ? verbosity.get<int>() : 0,
                        .login = dig(arguments, {"_ansible_tortie_login"})};
  std::erase_if(arguments.get_ref<Json::object_t&>(),
                [](const auto& member) { return member.first.starts_with("_ansible_"); });
  invocation.options = std::move(arguments);
  return invocation;
}

std::string module_named_by(std::string_view program) {
  program.remove_prefix(program.find_last_of("/.") + 1);
  constexpr std::string_view uploaded = "AnsiballZ_";
  return std::string(program.substr(program.starts_with(uploaded) ? uploaded.size() : 0));
}

}  // namespace tortie
