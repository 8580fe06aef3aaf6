#include "policy/history.hpp"

#include <algorithm>

#include "policy/rules.hpp"

namespace tortie::policy {
namespace {

constexpr Kind profile_kind{.name = "Profile", .plural = "profiles"};

/// Thousands of Nodes must take little memory.
bool trim_for_policy(Json& resource) {
  resource.erase("apiVersion");
  if (dig(resource, {"metadata"}).is_object()) {
    for (const char* member : {"annotations", "managedFields", "uid", "resourceVersion"}) {
      resource["metadata"].erase(member);
    }
  }
  return true;
}

Json allowing_all() {
  const Json rules = Json::array({{{"action", "Allow"}}});
  return {{"ingress", rules}, {"egress", rules}};
}

Json profile_of_namespace(KubernetesCore& core, const std::string& name) {
  const std::optional<Json> labels = core.namespace_labels(name);
  if (!labels) {
    return nullptr;
  }
  Json spec = allowing_all();
  spec["labelsToApply"]["pcns.projectcalico.org/name"] = name;
  for (const auto& [key, value] : labels->items()) {
    spec["labelsToApply"]["pcns." + key] = value;
  }
  return spec;
}

/// Before v3.32 a policy of the default tier has two spellings.
std::string identity_of(const Ref& ref, bool has_two_spellings) {
  constexpr std::string_view prefix = "default.";
  const bool is_long = has_two_spellings && ref.kind->storage.is_tiered && ref.name.starts_with(prefix);
  return ref.in_namespace + "/" + ref.name.substr(is_long ? prefix.size() : 0);
}

}  // namespace

const Listing& Stock::of(const Kind& kind) {
  if (const auto found = listed_.find(&kind); found != listed_.end()) {
    return found->second;
  }
  Listing listing;
  if (kind.storage.is_kubernetes_node) {
    for (Json& node : store_.list(kind, "", trim_for_policy)) {
      listing.objects.push_back({.resource = std::move(node)});
    }
  } else {
    listing = store_.list_stored(kind, "", nullptr);
    for (Stored& stored : listing.objects) {
      trim_for_policy(stored.resource);
      stored.raw = nullptr;
    }
  }
  return listed_[&kind] = std::move(listing);
}

const Json& Stock::profile(const std::string& name) {
  if (const auto found = profiles_.find(name); found != profiles_.end()) {
    return found->second;
  }
  constexpr std::string_view of_namespace = "kns.";
  Json spec;
  if (name == allow_all_profile) {
    spec = allowing_all();
  } else if (KubernetesCore* core = store_.core()) {
    spec = name.starts_with(of_namespace) ? profile_of_namespace(*core, name.substr(of_namespace.size())) : Json();
  } else if (const auto stored = is_valid_name(name) ? store_.get({&profile_kind, name}) : std::nullopt) {
    spec = dig(stored->resource, {"spec"}).is_null() ? Json::object() : dig(stored->resource, {"spec"});
  }
  return profiles_[name] = std::move(spec);
}

const Json& Stock::information() {
  if (!information_) {
    const auto stored = store_.get({&kinds::cluster_information, "default"});
    information_.emplace(stored ? dig(stored->resource, {"spec"}) : Json());
  }
  return *information_;
}

std::vector<Era> History::eras(const Kind& kind) const {
  const bool has_two_spellings = kind.storage.is_tiered && !is_at_least(32);
  std::map<std::string, std::vector<Era>> by_name;
  for (const Stored& stored : stock.of(kind).objects) {
    const Json& metadata = dig(stored.resource, {"metadata"});
    const Ref ref{&kind, text_at(metadata, {"name"}), text_at(metadata, {"namespace"})};
    by_name[identity_of(ref, has_two_spellings)].push_back({ref, &stored.resource, Times::always()});
  }
  for (Moment moment = 1; moment <= last(); ++moment) {
    const PlannedWrite& write = write_before(moment);
    const Ref& ref = write.change.ref;
    if (ref.kind != &kind) {
      continue;
    }
    // What was read knows best which object a name stands for.
    const std::string& read_as = write.step.before ? text_at(*write.step.before, {"metadata", "name"}) : ref.name;
    std::vector<Era>& own = by_name[identity_of({&kind, read_as, ref.in_namespace}, has_two_spellings)];
    if (!own.empty()) {
      own.back().when -= Times::from(moment);
    }
    if (write.step.after) {
      own.push_back({ref, &*write.step.after, Times::from(moment)});
    }
  }
  std::vector<Era> all;
  for (auto& [name, own] : by_name) {
    std::ranges::move(own, std::back_inserter(all));
  }
  return all;
}

const Json& History::last_spec(const Kind& kind, std::string_view name) const {
  static const Json none;
  for (const Era& era : eras(kind)) {
    if (era.ref.name == name && era.when.lasts()) {
      return era.spec();
    }
  }
  return none;
}

std::vector<Unreadable> History::unreadable(const Kind& kind) const {
  std::vector<Unreadable> left = stock.of(kind).unreadable;
  std::erase_if(left, [&](const Unreadable& each) {
    return std::ranges::any_of(writes,
                               [&](const auto* write) { return write->change.ref.label() == each.ref.label(); });
  });
  return left;
}

bool History::is_at_least(uint32_t minor) const {
  const auto version = parse_version(text_at(stock.information(), {"calicoVersion"}));
  return version && *version >= Version{3, minor, 0};
}

}  // namespace tortie::policy
