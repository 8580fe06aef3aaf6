#include "policy/automatic.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "policy/hosts.hpp"

namespace tortie::policy {
namespace {

constexpr const char* maker_label = "projectcalico.org/created-by";
constexpr std::string_view maker = "calico-kube-controllers";

bool is_automatic(const Era& endpoint) { return text_at(endpoint.labels(), {maker_label}) == maker; }

Json texts_of(const std::vector<Address>& addresses) {
  Json texts = Json::array();
  std::ranges::transform(addresses, std::back_inserter(texts), &Address::text);
  return texts;
}

}  // namespace

AutomaticEndpoints::AutomaticEndpoints(const History& history) {
  static const Json plain = Json::object();
  Times unchanged;
  Times configured;
  std::string forced;
  for (const Era& era : history.eras(kinds::kube_controllers_configuration)) {
    if (era.ref.name != "default") {
      continue;
    }
    // The controller's environment outranks the object.
    if (era.when.has(0)) {
      forced = lower(text_at(*era.resource, {"status", "environmentVars", "AUTO_HOST_ENDPOINTS"}));
    }
    const Json& value = forced.empty() ? dig(era.spec(), {"controllers", "node", "hostEndpoint"}) : plain;
    settings_.push_back({&value, era.when, forced == "enabled" || text_at(value, {"autoCreate"}) == "Enabled"});
    configured |= era.when;
  }
  // The controller makes the object again, with its defaults.
  settings_.push_back({&plain, Times::always() - configured, forced == "enabled"});
  const Setting& first = *std::ranges::find_if(settings_, [](const Setting& each) { return each.when.has(0); });
  for (const Setting& setting : settings_) {
    if (setting.is_on == first.is_on && (!setting.is_on || *setting.value == *first.value)) {
      unchanged |= setting.when;
    }
  }
  const Times other = Times::always() - unchanged;
  changed_ = other.empty() ? Times() : Times::from(other.first());
}

bool AutomaticEndpoints::is_ever_on() const {
  return std::ranges::any_of(settings_, [](const Setting& each) { return each.is_on && !each.when.empty(); });
}

void AutomaticEndpoints::amend(const std::vector<Era>& node, std::vector<Era>& stored) {
  // What the controller has made stands, until a write makes it think again.
  Times afresh = changed_;
  if (std::ranges::none_of(stored, is_automatic)) {
    afresh = Times::always();
  } else if (is_ever_on() && node.size() > 1) {
    afresh |= Times::always() - node.front().when;
  }
  for (Era& endpoint : stored) {
    if (is_automatic(endpoint)) {
      endpoint.when -= afresh;
    }
  }
  for (const Setting& setting : settings_) {
    for (const Era& era : node) {
      if (const Times when = afresh & setting.when & era.when; setting.is_on && !when.empty()) {
        add_for(era, *setting.value, when, stored);
      }
    }
  }
}

void AutomaticEndpoints::add_for(const Era& node, const Json& setting, const Times& when, std::vector<Era>& endpoints) {
  const std::vector<Address> all = addresses_in_node(node.spec());
  const auto add = [&](const std::string& infix, const Json& more_labels, const std::string& interface, Json ips) {
    Json labels = node.labels().is_object() ? node.labels() : Json::object();
    labels.update(more_labels.is_object() ? more_labels : Json::object());
    labels[maker_label] = maker;
    made_.push_back(
        {{"metadata", {{"labels", std::move(labels)}}},
         {"spec", {{"interfaceName", interface}, {"expectedIPs", std::move(ips)}, {"profiles", {allow_all_profile}}}}});
    const std::string name = fmt::format("{}{}-auto-hep", node.ref.name, infix);
    endpoints.push_back({{&kinds::host_endpoint, name}, &made_.back(), when});
  };
  if (text_at(setting, {"createDefaultHostEndpoint"}) != "Disabled") {
    add("", nullptr, "*", texts_of(all));
  }
  for (const Json& pattern : items_of(dig(setting, {"templates"}))) {
    if (!Selector(text_at(pattern, {"nodeSelector"})).matches(node.labels())) {
      continue;
    }
    const std::vector<Network> ranges = networks_of(dig(pattern, {"interfaceCIDRs"}));
    std::vector<Address> within = all;
    std::erase_if(within, [&](const Address& address) {
      return std::ranges::none_of(ranges, [&](const Network& range) { return range.contains(alone(address)); });
    });
    const std::string infix = "-" + text_at(pattern, {"generateName"});
    const std::string& names = text_at(pattern, {"interfacePattern"});
    if (names.empty()) {
      if (!within.empty()) {
        add(infix, dig(pattern, {"labels"}), "", texts_of(within));
      }
      continue;
    }
    const RE2 wanted(names, RE2::Quiet);
    for (const Json& interface : items_of(dig(node.spec(), {"interfaces"}))) {
      if (const std::string& name = text_at(interface, {"name"}); RE2::PartialMatch(name, wanted)) {
        Json ips = texts_of(within);
        std::ranges::copy(items_of(dig(interface, {"addresses"})), std::back_inserter(ips));
        add(fmt::format("{}-{}", infix, name), dig(pattern, {"labels"}), name, std::move(ips));
      }
    }
  }
}

}  // namespace tortie::policy
