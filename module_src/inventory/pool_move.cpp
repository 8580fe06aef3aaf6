#include "inventory/pool_move.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/documents.hpp"
#include "inventory/free_settings.hpp"

namespace tortie {
namespace {

std::vector<Network> networks_in(const std::string& texts) {
  std::vector<Network> networks;
  for (const std::string& text : split(texts, ',')) {
    if (const auto network = parse_network(text)) {
      networks.push_back(network->masked());
    }
  }
  return networks;
}

Network network_in(const Value& value) {
  const auto network = parse_network(trim(value.text()));
  if (!network || *network != network->masked()) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} must be a network such as 10.233.128.0/18, not {}.",
                                                         value.variable, quote(value.text())));
  }
  return *network;
}

std::optional<ipam::Pool> stored_pool(const PoolsByName& pools, const std::string& name) {
  const auto found = pools.find(name);
  return found == pools.end() ? std::nullopt : ipam::parse_pool(found->second);
}

bool has_same_shape(const ipam::Pool& one, const ipam::Pool& other) {
  return one.network == other.network && one.block_size == other.block_size;
}

/// `model` with another name and shape, and enabled.
Json pool_like(const Json& model, const ipam::Pool& wanted) {
  Json spec = dig(model, {"spec"});
  spec.merge_patch({{"cidr", wanted.network.text()}, {"blockSize", wanted.block_size}, {"disabled", nullptr}});
  Json definition = definition_of(kinds::ip_pool, wanted.name, std::move(spec));
  if (const Json& labels = dig(model, {"metadata", "labels"}); !labels.empty()) {
    definition["metadata"]["labels"] = labels;
  }
  return definition;
}

Change pool_change(const Json& definition, State state) {
  return read_changes({definition}, state, UnknownFields::allow).front();
}

/// An item of calico_config_pools.
Json listed_form(const Json& pool) {
  Json item = dig(pool, {"spec"});
  item["name"] = dig(pool, {"metadata", "name"});
  return item;
}

}  // namespace

ClusterRanges cluster_ranges(const Inventory& inventory, const std::string& kubeadm_configuration) {
  const std::vector<Json> documents = parse_documents(kubeadm_configuration, {"kubeadm-config", ErrorKind::protocol});
  const auto ranges = [&](std::string_view field, const std::string& key) {
    const std::string live = documents.empty() ? "" : text_at(documents.front(), {"networking", field});
    return networks_in(live.empty() ? inventory.value(key).text() + "," + inventory.value(key + "_ipv6").text() : live);
  };
  return {ranges("podSubnet", "pods_subnet"), ranges("serviceSubnet", "service_subnet")};
}

PoolMove::PoolMove(const Inventory& inventory, const PoolsByName& pools)
    : inventory_(inventory), from_(inventory.value("move_from").text()) {
  target_.network = network_in(inventory.value("move_cidr"));
  target_.name = inventory.value("move_name").text();
  const int family = target_.network.address.family;
  if (from_.empty()) {
    throw Error(ErrorKind::invalid_argument, "Set calico_pool_migration_from to the name of the pool to leave.");
  }
  if (const Value cidr = inventory.value("move_temporary_cidr"); cidr.is_set) {
    const std::string name = inventory.value("move_temporary_name").text();
    temporary_ = ipam::Pool{name.empty() ? from_ + "-temporary" : name, network_in(cidr)};
    target_.name = target_.name.empty() ? from_ : target_.name;
    if (temporary_->name == from_ || temporary_->name == target_.name ||
        temporary_->network.overlaps(target_.network) || temporary_->network.address.family != family) {
      throw Error(ErrorKind::invalid_argument,
                  "The temporary pool needs a name of its own, and a CIDR of the same family beside the new pool's.");
    }
  } else if (target_.name.empty() || target_.name == from_) {
    throw Error(ErrorKind::invalid_argument,
                "Set calico_pool_migration_name to a new name. To keep the name or the CIDR, go through a temporary "
                "pool with calico_pool_migration_temporary_cidr.");
  }

  // The pool that has the settings by now.
  std::optional<ipam::Pool> model = stored_pool(pools, from_);
  model = model || !temporary_ ? model : stored_pool(pools, temporary_->name);
  model = model ? model : stored_pool(pools, target_.name);
  if (!model) {
    Strings names;
    std::ranges::transform(pools, std::back_inserter(names), [](const auto& entry) { return entry.first; });
    throw Error(ErrorKind::not_found,
                fmt::format("There is no IPPool {}.{}", quote(from_), did_you_mean(from_, names)));
  }
  if (model->network.address.family != family) {
    throw Error(ErrorKind::invalid_argument, fmt::format("IPPool {} is {}, and a move stays within one family.",
                                                         model->name, model->network.text()));
  }
  constexpr size_t too_long = 129;
  const Value size = inventory.value("move_block_size");
  target_.block_size = size.is_set ? static_cast<int>(std::min(size.count(), too_long)) : model->block_size;
  pool_change(pool_like(pools.at(model->name), target_), State::replaced);
  check_against(pools, target_);
  if (temporary_) {
    temporary_->block_size = target_.block_size;
    check_against(pools, *temporary_);
  }
}

bool PoolMove::has_old(const PoolsByName& pools) const {
  const auto old = stored_pool(pools, from_);
  return old && (from_ != target_.name || !has_same_shape(*old, target_));
}

void PoolMove::check_against(const PoolsByName& pools, const ipam::Pool& wanted) const {
  for (const auto& [name, resource] : pools) {
    const auto other = ipam::parse_pool(resource);
    const bool is_gone_by_then = temporary_ && &wanted == &target_ && name == from_;
    if (!other || is_gone_by_then) {
      continue;
    }
    if (name == wanted.name && !has_same_shape(*other, wanted)) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("IPPool {} exists, with the CIDR {} and blockSize {}. Choose another name.", name,
                              other->network.text(), other->block_size));
    }
    if (name != wanted.name && other->network.overlaps(wanted.network)) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{} overlaps IPPool {} ({}). {}", wanted.network.text(), name, other->network.text(),
                              name == from_ && !temporary_
                                  ? "Go through a temporary pool, with calico_pool_migration_temporary_cidr."
                                  : "Choose another range."));
    }
  }
}

Strings PoolMove::check_ranges(const ClusterRanges& ranges) const {
  Strings warnings;
  const auto check = [&](const ipam::Pool& pool, bool may_lie_outside) {
    for (const Network& services : ranges.services) {
      if (services.overlaps(pool.network)) {
        throw Error(ErrorKind::invalid_argument, fmt::format("{} overlaps the service range {}. Choose another range.",
                                                             pool.network.text(), services.text()));
      }
    }
    if (std::ranges::any_of(ranges.pods, [&](const Network& pods) { return pods.contains(pool.network); })) {
      return;
    }
    Strings texts;
    std::ranges::transform(ranges.pods, std::back_inserter(texts), &Network::text);
    std::string fault = fmt::format(
        "IPPool {} ({}) lies outside the cluster's pod range ({}). kube-proxy masquerades its pods' traffic to "
        "Services, so policies don't see where that comes from.",
        pool.name, pool.network.text(), join(texts, ", "));
    if (!may_lie_outside) {
      throw Error(ErrorKind::invalid_argument,
                  fault + " Widen the range first, or set calico_pool_migration_outside_pod_range: true.");
    }
    warnings.push_back(std::move(fault));
  };
  check(target_, inventory_.value("move_outside_pod_range").flag());
  if (temporary_) {
    check(*temporary_, true);
  }
  return warnings;
}

std::optional<PoolMove::Leg> PoolMove::next_leg(const PoolsByName& pools) const {
  const bool is_first = has_old(pools);
  if (!is_first && !(temporary_ && pools.contains(temporary_->name))) {
    return std::nullopt;
  }
  const ipam::Pool& to = is_first && temporary_ ? *temporary_ : target_;
  Leg leg{.from = is_first ? from_ : temporary_->name};
  const auto set_disabled = [](const std::string& name, bool disabled) {
    return pool_change(definition_of(kinds::ip_pool, name, {{"disabled", disabled}}), State::patched);
  };
  leg.changes.push_back(pools.contains(to.name) ? set_disabled(to.name, false)
                                                : pool_change(pool_like(pools.at(leg.from), to), State::present));
  leg.changes.push_back(set_disabled(leg.from, true));
  return leg;
}

Json PoolMove::pools_afterwards(const PoolsByName& pools) const {
  Json items = Json::array();
  Json model;
  for (const auto& [name, pool] : pools) {
    if (name != from_ && name != target_.name && !(temporary_ && name == temporary_->name)) {
      items.push_back(listed_form(pool));
    } else if (model.is_null() || name == target_.name) {
      model = pool;
    }
  }
  items.push_back(listed_form(pool_like(model, target_)));
  return items;
}

Json PoolMove::inventory_changes(const PoolsByName& pools) const {
  Json listed = {{"calico_config_pools", pools_afterwards(pools)}};
  if (const auto asked = listed_pools(inventory_.value("pools"))) {
    const bool names_old = std::ranges::any_of(*asked, [&](const Json& definition) {
      const auto pool = ipam::parse_pool(definition);
      return text_at(definition, {"metadata", "name"}) == from_ &&
             (from_ != target_.name || (pool && !has_same_shape(*pool, target_)));
    });
    return names_old ? listed : Json::object();
  }
  const bool is_v6 = target_.network.address.family == 6;
  const std::string suffix = is_v6 ? "-ipv6" : "";
  const auto setting = [&](const std::string& key) { return inventory_.value(key + (is_v6 ? "_ipv6" : "")); };
  const Value name = inventory_.value("pool_name");
  const std::string asked_name = name.text() + suffix;
  if (asked_name != from_ && asked_name != target_.name) {
    return Json::object();
  }
  Json changes = Json::object();
  if (asked_name != target_.name) {
    // Kubespray makes both families' names from one variable.
    if (is_v6 || inventory_.value("ipv6_stack").is_true()) {
      return listed;
    }
    changes[name.variable] = target_.name;
  }
  const Value cidr = setting("pool_cidr");
  if (parse_network(cidr.text().empty() ? setting("pods_subnet").text() : cidr.text()) != target_.network) {
    changes[cidr.variable] = target_.network.text();
  }
  if (const Value size = setting("pool_blocksize"); size.text() != std::to_string(target_.block_size)) {
    changes[size.variable] = target_.block_size;
  }
  return changes;
}

}  // namespace tortie
