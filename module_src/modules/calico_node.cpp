#include <fmt/format.h>

#include <algorithm>

#include "calico/resource.hpp"
#include "calico/values/address.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"
#include "write/reading.hpp"

namespace tortie {
namespace {

/// The options' names for the fields of spec.bgp.
constexpr std::array<std::pair<const char*, const char*>, 4> node_bgp_options{{
    {"route_reflector_cluster_id", "routeReflectorClusterID"},
    {"as_number", "asNumber"},
    {"ipv4_address", "ipv4Address"},
    {"ipv6_address", "ipv6Address"},
}};

Change node_change(const Task& task) {
  Json node = {{"kind", kinds::node.name}, {"metadata", {{"name", name_option(task, "name")}}}};
  if (const Json& id = task.option("route_reflector_cluster_id"); id.is_string()) {
    const auto address = parse_address(text_at(id, {}));
    if (!address || address->family != 4) {
      throw Error(
          ErrorKind::invalid_argument,
          fmt::format("route_reflector_cluster_id must be an IPv4 address such as 224.0.0.1, not {}. To remove it, "
                      "use unset: [route_reflector_cluster_id].",
                      quote(text_at(id, {}))));
    }
  }
  if (const Json& number = task.option("as_number");
      number.is_string() && !parse_as_number(trim(text_at(number, {})))) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("as_number must be a whole number up to 4294967295, or dotted text such as '1.10', not {}.",
                            quote(text_at(number, {}))));
  }
  const Json& unset = task.option("unset");
  for (const auto& [option, field] : node_bgp_options) {
    const bool removed = std::find(unset.begin(), unset.end(), option) != unset.end();
    if (removed && !task.option(option).is_null()) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} is both set and listed in unset. Keep one.", option));
    }
    if (removed || !task.option(option).is_null()) {
      node["spec"]["bgp"][field] = task.option(option);
    }
  }
  if (!task.option("labels").is_null()) {
    node["metadata"]["labels"] = task.option("labels");
  }
  return read_changes({node}, State::present, UnknownFields::refuse).front();
}

/// Polls until the Node has registered. Nothing when the datastore still says, at the deadline, that it hasn't.
std::optional<Stored> await_node(Task& task, const Ref& ref) {
  constexpr double interval = 0.5;
  // Stop while a last read can still finish, so that the failure is the missing Node and not a timeout.
  while (task.deadline.remaining() > interval &&
         task.deadline.sleep(std::min(interval, task.deadline.remaining() - interval))) {
    if (auto stored = task.store().get(ref)) {
      return stored;
    }
  }
  return std::nullopt;
}

void report_node(Task& task, const Ref& ref, const Step& step) {
  task.result.set("changed", is_write(step.action));
  task.result.set("action", name_of(step.action));
  task.result.set("attempts", step.attempts);
  task.result.set("resource", as_shown(*ref.kind, *step.after));
  if (task.mode.diff && is_write(step.action)) {
    task.result.set("diff", diff_of(ref, step));
  }
  task.result.suppose(Json::object());
}

/// The Node, once it exists. Nothing only in check mode, when the real run would wait for it.
std::optional<Stored> find_node(Task& task, const Ref& ref) {
  if (auto stored = task.store().get(ref)) {
    return stored;
  }
  const std::string hint = suggest_names(task.store(), ref) +
                           " The name must be the kubelet's, which is kube_override_hostname in Kubespray.";
  if (!task.flag("wait")) {
    throw Error(ErrorKind::not_found, fmt::format("not found in {}.{}", task.journal.endpoint(), hint));
  }
  if (task.mode.check) {
    task.journal.warn(fmt::format("{}: not found in {}; a real run would wait for it to register.{}", ref.label(),
                                  task.journal.endpoint(), hint));
    return std::nullopt;
  }
  if (auto stored = await_node(task, ref)) {
    return stored;
  }
  throw Error(ErrorKind::not_found, fmt::format("not found in {}: it did not register within {:.0f} s.{}",
                                                task.journal.endpoint(), task.deadline.elapsed(), hint));
}

void run_node(Task& task) {
  const Change change = node_change(task);
  const Ref& ref = change.ref;
  Batch batch = new_batch(task);
  std::optional<Stored> stored;
  try {
    stored = find_node(task, ref);
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
  if (!stored) {
    const Json bare = {{"apiVersion", calico_api_version},
                       {"kind", kinds::node.name},
                       {"metadata", {{"name", ref.name}}},
                       {"spec", Json::object()}};
    const Json after = apply_change(change, bare);
    report_node(task, ref,
                {comparable(*ref.kind, bare) == comparable(*ref.kind, after) ? Action::unchanged : Action::updated,
                 bare, after});
    return;
  }
  batch.add(change, std::move(stored));
  batch.run(batch_mode(task), [&](const Outcome& outcome) {
    if (outcome.is_done()) {
      report_node(task, ref, outcome.step);
      return;
    }
    task.result.set("attempts", outcome.step.attempts);
    task.result.suppose(outcome.step.action == Action::unknown
                            ? Json{{"changed", true}, {"action", name_of(Action::unknown)}}
                            : Json::object());
  });
}

}  // namespace

Module calico_node_module() {
  return {
      .name = "calico_node",
      .summary = "Set a Calico Node's route reflector cluster ID, AS number and labels",
      .description = {"Changes an existing Node in one conditional write, and starts again from a fresh read whenever "
                      "another writer gets in between.",
                      "Whatever is not named stays as it is. Nothing is written when nothing differs."},
      .writes = true,
      .options =
          {
              {.name = "name", .description = "The Node's name, which is the kubelet's.", .required = true},
              {.name = "route_reflector_cluster_id",
               .description =
                   "An IPv4 address that makes the node a route reflector. The node leaves the full mesh at once."},
              {.name = "as_number", .description = "The node's own AS number, as an integer or as dotted text."},
              {.name = "labels",
               .type = Type::dict,
               .description = "Calico labels to set. A null value removes that label."},
              {.name = "unset",
               .type = Type::list,
               .description = "Fields to remove. Without its addresses a node is in no BGP peering.",
               .choices = {"route_reflector_cluster_id", "as_number", "ipv4_address", "ipv6_address"}},
              {.name = "wait",
               .type = Type::boolean,
               .description = "Wait until timeout for the Node to register. Check mode warns and does not wait.",
               .fallback = "false"},
          },
      .returns = {{"resource", "dict", "The Node as calicoctl shows it."},
                  {"action", "str", "updated or unchanged; unknown when a write may have been applied.",
                   "success, or a write in doubt"},
                  {"attempts", "int", "How often the Node was read and compared."}},
      .run = run_node,
  };
}

}  // namespace tortie
