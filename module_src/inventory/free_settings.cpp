#include "inventory/free_settings.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "calico/change.hpp"

namespace tortie {

std::optional<std::vector<Json>> listed_pools(const Value& pools) {
  if (pools.json.is_null() || pools.json == "") {
    return std::nullopt;
  }
  if (!pools.json.is_array()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} is {}, and must be a list.", pools.variable, type_word(pools.json)));
  }
  std::vector<Json> definitions;
  std::set<std::string> names;
  for (Json fields : pools.json) {
    const std::string where = fmt::format("{}[{}]", pools.variable, definitions.size());
    const std::string name = variable_text(dig(fields, {"name"}), where + ".name");
    if (name.empty()) {
      throw Error(ErrorKind::invalid_argument, where + " must be a dict with a name, beside the IPPool's fields.");
    }
    if (!names.insert(name).second) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} is a second pool named {}.", where, quote(name)));
    }
    fields.erase("name");
    definitions.push_back(definition_of(kinds::ip_pool, name, std::move(fields)));
  }
  return definitions;
}

bool uses_default_pools(const Inventory& inventory) {
  const Value pools = inventory.value("pools");
  return !pools.in_doubt && (pools.json.is_null() || pools.json == "");
}

Json free_fields(const Value& fields) {
  if (!fields.json.is_object() && !fields.json.is_null() && fields.json != "") {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} is {}, and must be a dict.", fields.variable, type_word(fields.json)));
  }
  return fields.json.is_object() ? fields.json : Json::object();
}

std::optional<bool> chosen_mesh(const Inventory& inventory) {
  if (const auto chosen = inventory.value("mesh").choice()) {
    return chosen;
  }
  Value field = inventory.value("bgp_fields");
  field.json = Json(dig(field.json, {"nodeToNodeMeshEnabled"}));
  field.variable += ".nodeToNodeMeshEnabled";
  return field.choice();
}

Strings free_settings_problems(const Inventory& inventory) {
  Strings problems;
  const auto check = [&](std::string_view key, const std::function<std::vector<Json>(const Value&)>& definitions_in) {
    const Value value = inventory.value(key);
    try {
      if (const std::vector<Json> definitions = value.is_set ? definitions_in(value) : std::vector<Json>();
          !definitions.empty()) {
        read_changes(definitions, State::present, UnknownFields::refuse);
      }
    } catch (const Error& error) {
      const std::string msg = error.what();
      problems.push_back(msg.starts_with(value.variable) ? msg : fmt::format("{}: {}", value.variable, msg));
    }
  };
  check("pools", [](const Value& value) { return listed_pools(value).value_or(std::vector<Json>()); });
  check("felix_fields", [](const Value& value) {
    return std::vector<Json>(1, definition_of(kinds::felix_configuration, "default", free_fields(value)));
  });
  check("bgp_fields", [](const Value& value) {
    return std::vector<Json>(1, definition_of(kinds::bgp_configuration, "default", free_fields(value)));
  });
  return problems;
}

}  // namespace tortie
