#include "ipam/ledger.hpp"

#include <algorithm>

#include "calico/kinds/ipam.hpp"

namespace tortie::ipam {
namespace {

std::optional<Affinity> parse_affinity(const Kind& kind, const Json& resource) {
  const Json& spec = dig(resource, {"spec"});
  const auto block = parse_network(text_at(spec, {"cidr"}));
  if (!block) {
    return std::nullopt;
  }
  const std::string& type = text_at(spec, {"type"});
  return Affinity{affinity_ref(kind, resource), *block, (type.empty() ? "host" : type) + ":" + text_at(spec, {"node"})};
}

}  // namespace

std::optional<Pool> parse_pool(const Json& resource) {
  const Json& spec = dig(resource, {"spec"});
  const auto network = parse_network_or_address(text_at(spec, {"cidr"}));
  if (!network) {
    return std::nullopt;
  }
  const Json& size = dig(spec, {"blockSize"});
  const int longest = alone(network->address).prefix;
  return Pool{text_at(resource, {"metadata", "name"}), network->masked(),
              size.is_number_integer() && size > 0 && size <= longest ? size.get<int>() : longest - 6,
              dig(spec, {"disabled"}) == true, text_at(spec, {"nodeSelector"})};
}

const Pool* Ledger::pool_named(const std::string& name) const {
  const auto found = std::ranges::find(pools, name, &Pool::name);
  return found == pools.end() ? nullptr : &*found;
}

const Pool* Ledger::pool_of(const Network& network) const {
  const auto found = std::ranges::find_if(pools, [&](const Pool& pool) { return pool.network.contains(network); });
  return found == pools.end() ? nullptr : &*found;
}

const Block* Ledger::block_of(const Address& address) const {
  const auto after = blocks.upper_bound(alone(address));
  return after != blocks.begin() && std::prev(after)->first.contains(alone(address)) ? &std::prev(after)->second
                                                                                     : nullptr;
}

const Allocation* Ledger::at(const Address& address) const {
  const Block* block = block_of(address);
  return block == nullptr ? nullptr : block->at(address);
}

const Damage* Ledger::damage_in(const Network& network) const {
  const auto found = std::ranges::find_if(damaged, [&](const Damage& each) { return each.may_overlap(network); });
  return found == damaged.end() ? nullptr : &*found;
}

size_t Ledger::size() const {
  size_t count = 0;
  for (const auto& [network, block] : blocks) {
    count += block.allocations.size();
  }
  return count;
}

Ledger read_ledger(Datastore& store) {
  Ledger ledger;
  for (const Json& resource : store.list_all(kinds::ip_pool)) {
    if (auto pool = parse_pool(resource)) {
      ledger.pools.push_back(std::move(*pool));
    }
  }
  std::ranges::sort(ledger.pools, {}, &Pool::name);
  // By name, since a list that expires starts again.
  std::map<std::string, Damage> damaged;
  const auto note = [&](const std::string& name, const Json& spec, const Error& cause) {
    damaged.insert_or_assign(name, Damage{{&kinds::ipam_block, name}, parse_network(text_at(spec, {"cidr"})), cause});
  };
  const Listing rest = store.list_stored(kinds::ipam_block, "", [&](const Json& resource) {
    try {
      Block block = parse_block(dig(resource, {"spec"}));
      const Network network = block.network;
      ledger.blocks.insert_or_assign(network, std::move(block));
    } catch (const Error& error) {
      note(text_at(resource, {"metadata", "name"}), dig(resource, {"spec"}), error);
    }
    return false;
  });
  for (const Unreadable& each : rest.unreadable) {
    note(each.ref.name, each.spec, each.cause);
  }
  // Of two blocks with one address, neither says who holds it. The wider comes first.
  const Network* wide = nullptr;
  std::vector<Network> overlapping;
  for (const auto& [network, block] : ledger.blocks) {
    if (wide != nullptr && wide->overlaps(network)) {
      overlapping.insert(overlapping.end(), {*wide, network});
    } else {
      wide = &network;
    }
  }
  for (const Network& network : overlapping) {
    ledger.blocks.erase(network);
    note(block_ref(network).name, {{"cidr", network.text()}},
         {ErrorKind::protocol, "it overlaps another block, so an address may have two holders."});
  }
  for (auto& [name, damage] : damaged) {
    ledger.damaged.push_back(std::move(damage));
  }
  return ledger;
}

std::vector<Affinity> read_affinities(const Cluster& cluster, const std::function<bool(const Affinity&)>& is_wanted) {
  std::map<std::string, Affinity> found;
  for (const Kind* kind : {&kinds::block_affinity, &kinds::virtual_affinity}) {
    if (kind == &kinds::virtual_affinity && cluster.type != DatastoreType::etcdv3) {
      continue;
    }
    const Listing rest = cluster.store.list_stored(*kind, "", [&](const Json& resource) {
      if (auto affinity = parse_affinity(*kind, resource); affinity && is_wanted(*affinity)) {
        found.emplace(affinity->ref.name + affinity->claimant, *affinity);
      }
      return false;
    });
    for (const Unreadable& each : rest.unreadable) {
      const auto affinity = parse_affinity(*kind, {{"spec", each.spec}});
      if (!affinity || !each.spec.contains("node") || is_wanted(*affinity)) {
        throw each.cause.about(each.ref.label());
      }
    }
  }
  std::vector<Affinity> affinities;
  affinities.reserve(found.size());
  for (auto& [key, affinity] : found) {
    affinities.push_back(std::move(affinity));
  }
  return affinities;
}

}  // namespace tortie::ipam
