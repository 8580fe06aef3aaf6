#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "bgp/topology/topology.hpp"

namespace tortie::topology {
namespace {

constexpr size_t most_boxes = 24;
constexpr size_t most_names = 3;

/// Nodes that are drawn as one.
struct Box {
  NodeSet nodes;
  bool isolated = false;
  std::set<Address> routers;
};

/// Stored names and cluster IDs can hold anything, and must not be read as Mermaid or HTML.
std::string harmless(std::string_view text) {
  std::string plain = excerpt(text, 80);
  std::ranges::replace_if(
      plain,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && !contains(".-_", std::string(1, static_cast<char>(letter)));
      },
      '?');
  return plain;
}

std::vector<bool> isolated_classes(const Topology& topology) {
  std::vector<bool> isolated(topology.classes.all().size(), true);
  for (const Graph& graph : topology.graphs) {
    for (const Vertex& vertex : graph.vertices) {
      if (!vertex.is_isolated()) {
        isolated[topology.classes.number_of(vertex.node)] = false;
      }
    }
  }
  return isolated;
}

/// A box for each class. When those are too many to read, a box for each role.
std::vector<Box> pack(const Topology& topology, std::vector<size_t>& box_of_class) {
  const std::vector<NodeSet>& classes = topology.classes.all();
  const std::vector<bool> isolated = isolated_classes(topology);
  std::map<std::tuple<size_t, bool, bool>, size_t> numbers;
  std::vector<Box> boxes;
  for (size_t number = 0; number < classes.size(); ++number) {
    const bool reflector = topology.cluster.nodes[classes[number].front()].is_reflector();
    const std::tuple key(classes.size() > most_boxes ? 0 : number, reflector, isolated[number]);
    box_of_class.push_back(numbers.try_emplace(key, boxes.size()).first->second);
    boxes.resize(numbers.size());
    Box& box = boxes[box_of_class.back()];
    box.isolated = isolated[number];
    for (const NodeId id : classes[number]) {
      box.nodes.push_back(id);
      for (const Session& session : topology.peerings.outside_sessions(id)) {
        box.routers.insert(session.address);
      }
    }
  }
  return boxes;
}

std::string caption(const Cluster& cluster, const Box& box) {
  Strings names;
  std::set<uint32_t> as_numbers;
  std::set<std::string_view> cluster_ids;
  for (const NodeId id : box.nodes) {
    const Node& node = cluster.nodes[id];
    if (names.size() < most_names) {
      names.push_back(harmless(node.name));
    }
    as_numbers.insert(node.as_number);
    if (node.is_reflector()) {
      cluster_ids.insert(node.cluster_id);
    }
  }
  Strings lines = {join(names, ", ")};
  if (box.nodes.size() > most_names) {
    lines = {counted(box.nodes.size(), "node"), lines.front() + ", ..."};
  }
  if (!cluster_ids.empty()) {
    lines.push_back(fmt::format("route reflector{}, {}", box.nodes.size() == 1 ? "" : "s",
                                cluster_ids.size() == 1 ? "cluster ID " + harmless(*cluster_ids.begin())
                                                        : counted(cluster_ids.size(), "cluster ID")));
  }
  lines.push_back(as_numbers.size() == 1 ? fmt::format("AS {}", *as_numbers.begin())
                                         : counted(as_numbers.size(), "AS number"));
  if (box.isolated) {
    lines.emplace_back("no sessions");
  }
  return join(lines, "<br/>");
}

std::string caption(const std::set<Address>& routers) {
  if (routers.size() > most_names) {
    return counted(routers.size(), "outside router");
  }
  Strings lines = {routers.size() == 1 ? "outside router" : "outside routers"};
  std::ranges::transform(routers, std::back_inserter(lines), &Address::text);
  return join(lines, "<br/>");
}

void draw_mesh(const Cluster& cluster, const std::vector<Box>& boxes, Strings& lines) {
  std::vector<size_t> members;
  for (size_t number = 0; number < boxes.size(); ++number) {
    if (cluster.in_mesh(boxes[number].nodes.front()) && !boxes[number].isolated) {
      members.push_back(number);
    }
  }
  if (members.size() > 1 || (members.size() == 1 && boxes[members.front()].nodes.size() > 1)) {
    lines.emplace_back("subgraph mesh [\"full mesh\"]");
    for (const size_t number : members) {
      lines.push_back(fmt::format("  n{}", number));
    }
    lines.emplace_back("end");
  }
}

void draw_links(const Topology& topology, const std::vector<size_t>& box_of_class, Strings& lines) {
  std::set<std::tuple<size_t, size_t, std::string_view>> links;
  for (const Graph& graph : topology.graphs) {
    for (const Vertex& vertex : graph.vertices) {
      const size_t from = box_of_class[topology.classes.number_of(vertex.node)];
      for (const Link& link : vertex.links) {
        const size_t to = box_of_class[topology.classes.number_of(graph.vertices[link.to].node)];
        if (link.they_are_client && !link.we_are_client) {
          links.emplace(from, to, "-->|reflects to|");
        } else if (link.they_are_client == link.we_are_client && from <= to) {
          links.emplace(from, to, link.is_internal() ? "---|iBGP|" : "---|eBGP|");
        }
      }
    }
  }
  for (const auto& [from, to, line] : links) {
    lines.push_back(fmt::format("n{} {} n{}", from, line, to));
  }
}

void draw_routers(const std::vector<Box>& boxes, Strings& lines) {
  std::map<std::set<Address>, size_t> numbers;
  for (size_t number = 0; number < boxes.size(); ++number) {
    if (!boxes[number].routers.empty()) {
      const auto [entry, is_new] = numbers.try_emplace(boxes[number].routers, numbers.size());
      if (is_new) {
        lines.push_back(fmt::format("r{}([\"{}\"])", entry->second, caption(entry->first)));
      }
      lines.push_back(fmt::format("r{} -.- n{}", entry->second, number));
    }
  }
}

}  // namespace

std::string draw(const Topology& topology) {
  std::vector<size_t> box_of_class;
  const std::vector<Box> boxes = pack(topology, box_of_class);
  Strings lines = {"graph TD"};
  if (boxes.empty()) {
    lines.emplace_back("none[\"no node has a BGP address\"]");
  }
  for (size_t number = 0; number < boxes.size(); ++number) {
    lines.push_back(fmt::format("n{}[\"{}\"]", number, caption(topology.cluster, boxes[number])));
  }
  draw_mesh(topology.cluster, boxes, lines);
  draw_links(topology, box_of_class, lines);
  draw_routers(boxes, lines);
  return join(lines, "\n  ") + "\n";
}

}  // namespace tortie::topology
