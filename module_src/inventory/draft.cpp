#include "inventory/draft.hpp"

#include <fmt/format.h>

#include "inventory/free_settings.hpp"
#include "inventory/settings_plan.hpp"

namespace tortie {

Draft::Draft(const Inventory& inventory, Ref object, Datastore* store)
    : ref(std::move(object)), stored(stored_settings(store, ref)), inventory_(inventory) {}

Value Draft::read(const std::string& key) {
  if (const auto variable = inventory_.stray_variable(key)) {
    stray.insert(*variable);
  }
  Value value = inventory_.value(key);
  in_doubt_ = in_doubt_ || value.in_doubt;
  return value;
}

void Draft::put(const std::string& field, Json value) {
  spec_[field] = std::move(value);
  // A variable that can't be evaluated is no reason to change what is stored.
  if (std::exchange(in_doubt_, false) && stored) {
    kept_[field] = fmt::format("{} keeps its {}, since a variable for it can't be evaluated.", ref.label(), field);
  }
}

void Draft::put_unless_live(const std::string& field, Json value, const Value& cause, const Json& implied) {
  const Json& live = stored_field(field).is_null() ? implied : stored_field(field);
  const auto shown = [](const Json& json) { return json.is_string() ? text_at(json, {}) : to_text(json); };
  if (!cause.is_set && !live.is_null() && shown(live) != shown(value) && holds_back(inventory_.on_harm())) {
    kept_[field] = fmt::format(
        "{} keeps its {} of {}: only a default asks for {}. Set {} to what you want, since Kubespray's own run "
        "would write that default.",
        ref.label(), field, excerpt(shown(live)), shown(value), cause.variable);
  }
  put(field, std::move(value));
}

void Draft::overlay(const std::string& key) {
  const Value given = read(key);
  in_doubt_ = false;
  if (given.in_doubt && stored) {
    // It may have overridden any field.
    spec_ = Json::object();
    kept_ = {{"", fmt::format("{} stays as it is, since {} can't be evaluated.", ref.label(), given.variable)}};
  }
  const Json fields = free_fields(given);
  for (const auto& field : fields.items()) {
    spec_[field.key()] = field.value();
    kept_.erase(field.key());
  }
}

const Json& Draft::stored_field(const std::string& field) const {
  static const Json none;
  return stored ? dig(*stored, {"spec", field}) : none;
}

Json Draft::definition(Journal& journal) const {
  Json spec = spec_;
  for (const auto& [field, warning] : kept_) {
    journal.warn(warning);
    spec.erase(field);
  }
  return definition_of(*ref.kind, ref.name, std::move(spec));
}

}  // namespace tortie
