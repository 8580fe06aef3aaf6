#include "bgp/topology/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bgp/topology/pools.hpp"
#include "datastore/datastore.hpp"

namespace tortie::topology {
namespace {

void keep_members(Json& object, std::initializer_list<std::string_view> keys) {
  if (object.is_object()) {
    std::erase_if(object.get_ref<Json::object_t&>(),
                  [&](const auto& member) { return std::ranges::find(keys, member.first) == keys.end(); });
  }
}

/// For a Resources that is const or not.
template <typename Self>
auto objects_of_kind(Self& resources, const Kind& kind) -> decltype(&resources.nodes) {
  auto& felix = resources.felix_configurations;
  for (const auto& [held, objects] :
       {std::pair(&kinds::node, &resources.nodes), std::pair(&kinds::bgp_peer, &resources.peers),
        std::pair(&kinds::bgp_configuration, &resources.configurations), std::pair(&kinds::ip_pool, &resources.pools),
        std::pair(&kinds::felix_configuration, felix ? &*felix : nullptr),
        std::pair(&kinds::bgp_filter, resources.filters ? &*resources.filters : nullptr)}) {
    if (&kind == held) {
      return objects;
    }
  }
  return nullptr;
}

/// An identity with rights to the BGP resources alone still gets its topology.
template <typename Read>
void read_if_possible(Journal& journal, std::string_view consequence, const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    if (is_transient(error.kind())) {
      throw;
    }
    journal.warn(fmt::format("{}: {}", consequence, error.what()));
  }
}

/// Blocks can be many, and only those of a disabled pool matter.
bool depends_on_blocks(const std::vector<Json>& pools, const std::vector<Change>& changes) {
  const auto disables = [](const Json& pool) { return dig(pool, {"spec", "disabled"}) == true; };
  return std::ranges::any_of(pools, disables) || std::ranges::any_of(changes, [&](const Change& change) {
           return change.ref.kind == &kinds::ip_pool && disables(change.patch);
         });
}

bool depends_on_filters(const std::vector<Json>& peers, const std::vector<Change>& changes) {
  const auto names_one = [](const Json& peer) { return !dig(peer, {"spec", "filters"}).empty(); };
  return std::ranges::any_of(peers, names_one) || std::ranges::any_of(changes, [&](const Change& change) {
           return change.ref.kind == &kinds::bgp_peer && names_one(change.patch);
         });
}

}  // namespace

std::vector<Json>* Resources::of_kind(const Kind& kind) { return objects_of_kind(*this, kind); }

const Json* Resources::find(const Ref& ref) const {
  if (const std::vector<Json>* objects = objects_of_kind(*this, *ref.kind)) {
    for (const Json& object : *objects) {
      if (text_at(object, {"metadata", "name"}) == ref.name) {
        return &object;
      }
    }
  }
  return nullptr;
}

Resources read_resources(Datastore& store, Journal& journal, const std::vector<Change>& changes) {
  Resources resources;
  resources.peers = store.list_all(kinds::bgp_peer);
  resources.configurations = store.list_all(kinds::bgp_configuration);
  resources.pools = store.list_all(kinds::ip_pool);
  resources.nodes = read_nodes(store);
  read_if_possible(journal, "The topology leaves out what depends on Calico's release", [&] {
    if (const auto stored = store.get({&kinds::cluster_information, "default"})) {
      resources.version = parse_version(text_at(stored->resource, {"spec", "calicoVersion"}));
    }
  });
  if (felix_may_route(resources)) {
    read_if_possible(journal, "Only VXLAN pools are taken to do without BGP",
                     [&] { resources.felix_configurations = store.list_all(kinds::felix_configuration); });
  }
  if (depends_on_filters(resources.peers, changes)) {
    read_filters(store, journal, resources);
  }
  if (depends_on_blocks(resources.pools, changes)) {
    read_if_possible(journal, "Disabled pools are taken to be in use", [&] { resources.blocks = store.ipam_blocks(); });
  }
  return resources;
}

void read_filters(Datastore& store, Journal& journal, Resources& resources) {
  if (!resources.filters) {
    read_if_possible(journal, "BGPFilters are taken to pass every route",
                     [&] { resources.filters = store.list_all(kinds::bgp_filter); });
  }
}

std::vector<Json> read_nodes(Datastore& store) {
  return store.list(kinds::node, "", [](Json& node) {
    trim_node(node);
    return true;
  });
}

void trim_node(Json& node) {
  keep_members(node, {"apiVersion", "kind", "metadata", "spec"});
  if (dig(node, {"metadata"}).is_object()) {
    keep_members(node["metadata"], {"name", "labels", "annotations"});
    keep_members(node["metadata"]["annotations"], {kube_labels_key, local_as_key});
  }
  if (node.contains("spec")) {
    const bool has_bgp_address = !text_at(node, {"spec", "bgp", "ipv4Address"}).empty();
    keep_members(node["spec"], {"bgp", "orchRefs", has_bgp_address ? "bgp" : "addresses"});
  }
}

}  // namespace tortie::topology
