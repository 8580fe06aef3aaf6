#include "doctor/drift.hpp"

#include <fmt/format.h>

#include "base/json_changes.hpp"
#include "calico/resource.hpp"
#include "inventory/peering_run.hpp"
#include "inventory/wanted_settings.hpp"
#include "write/batch.hpp"

namespace tortie::doctor {
namespace {

constexpr size_t most_drifting = 20;

std::string shown_value(const Json& value) { return value.is_null() ? "unset" : excerpt(to_text(value), 200); }

Entry describe_drift(const Ref& ref, const Json* stored, const Json& wanted, std::string_view role) {
  if (stored == nullptr) {
    return {Level::warning, fmt::format("{} does not exist. {} would create it.", ref.label(), role)};
  }
  return {Level::warning, fmt::format("{} differs from the inventory: {}. {} would change it.", ref.label(),
                                      join(differences(*ref.kind, *stored, wanted), "; "), role)};
}

/// What a role would warn of belongs in the report, and not beside it.
void add_warnings(Entries& entries, const Journal& heard) {
  for (std::string& warning : heard.warnings()) {
    entries.push_back({Level::warning, std::move(warning)});
  }
}

}  // namespace

Strings differences(const Kind& kind, const Json& stored, const Json& wanted) {
  Strings found;
  std::vector<ChangedField> fields;
  add_changed_fields("", comparable(kind, stored), comparable(kind, wanted), fields);
  for (const auto& [path, is, should] : fields) {
    found.push_back(fmt::format("{} is {} and should be {}", path, shown_value(is), shown_value(should)));
  }
  return found;
}

Entries settings_drift(const Inventory& inventory, const Patient& patient) {
  Entries entries;
  Journal heard;
  patient.with_store([&](Datastore& store) {
    Batch batch(store, patient.type, patient.deadline, heard);
    batch.add_in_order(
        read_changes({wanted_settings(inventory, &store, heard)}, State::present, UnknownFields::refuse));
    batch.run(BatchMode::check);
    for (const auto& [ref, step, error] : batch.outcomes()) {
      if (is_write(step.action) && step.after) {
        entries.push_back(describe_drift(ref, step.before ? &*step.before : nullptr, *step.after, "calico_config"));
      }
    }
  });
  add_warnings(entries, heard);
  return entries;
}

Entries peering_drift(const Inventory& inventory, const topology::Resources& stored) {
  constexpr std::string_view where = "Run calico_peering with --check --diff to see them all.";
  Journal heard;
  const PeeringGoal goal(cluster_hosts(inventory), peering_settings(inventory), heard);
  const PlannedPeerings planned = plan_peerings(goal, {.steps = {.peerings = true}, .known = &stored}, heard);
  Entries entries;
  for (const Json& wanted : planned.definitions) {
    const Ref ref{&kind_named(text_at(wanted, {"kind"})), text_at(wanted, {"metadata", "name"})};
    // Only the first few are shown, and finding one takes a walk through all.
    const Json* current = entries.size() < most_drifting ? stored.find(ref) : nullptr;
    entries.push_back(describe_drift(ref, current,
                                     current == nullptr ? wanted : after_writing(wanted, std::make_optional(*current)),
                                     "calico_peering"));
  }
  for (const std::string& lack : planned.pending) {
    entries.push_back({Level::warning, fmt::format("Even with the inventory's peerings, {}.", lack)});
  }
  for (const std::string& name : planned.obsolete) {
    entries.push_back(
        {Level::warning,
         fmt::format("The inventory no longer asks for BGPPeer {}. calico_peering_prune removes it.", name)});
  }
  for (const std::string& node : planned.obsolete_as) {
    entries.push_back(
        {Level::warning,
         fmt::format("The inventory no longer has a local_as for Node {}. calico_peering_prune removes its AS number.",
                     node)});
  }
  abridge(entries, most_drifting, "difference", where);
  if (planned.stored_mesh != goal.settings().mesh) {
    entries.push_back({Level::warning, planned.stored_mesh ? "The mesh is on, and the inventory wants it off."
                                                           : "The mesh is off, and the inventory wants it on."});
  }
  add_warnings(entries, heard);
  return entries;
}

}  // namespace tortie::doctor
