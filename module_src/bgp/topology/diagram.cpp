#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "bgp/topology/topology.hpp"

namespace tortie::topology {
namespace {

constexpr size_t most_boxes = 24;
constexpr size_t most_names = 3;

constexpr size_t most_racks = 12;

/// Outside routers, each with its AS number.
using Routers = std::set<std::pair<Address, uint32_t>>;

/// Nodes that are drawn as one.
struct Box {
  NodeSet nodes;
  bool isolated = false;
  /// An index into Drawing::racks.
  size_t rack = 0;
};

/// Nodes with the same routers.
struct Rack {
  NodeSet nodes;
  Routers routers;
  /// More than one for the last, when there are too many to draw.
  size_t stands_for = 1;
};

struct Drawing {
  std::vector<Rack> racks;
  std::vector<Box> boxes;
  std::vector<std::set<size_t>> boxes_of_class;
  /// Whether the nodes differ in their routers, so that each rack gets a frame.
  bool framed = false;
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

/// The first has the nodes without a router, and may be empty.
std::vector<Rack> find_racks(const Topology& topology) {
  std::vector<Rack> racks(1);
  std::map<Routers, size_t> numbers = {{{}, 0}};
  for (const NodeId id : topology.cluster.everyone()) {
    if (!topology.cluster.nodes[id].has_address()) {
      continue;
    }
    Routers routers;
    for (const Session& session : topology.peerings.outside_sessions(id)) {
      routers.emplace(session.address, session.as_number);
    }
    const auto [entry, is_new] = numbers.try_emplace(routers, numbers.size());
    const size_t number = std::min(entry->second, most_racks);
    if (number == racks.size()) {
      racks.emplace_back();
    } else if (is_new) {
      ++racks[number].stands_for;
    }
    racks[number].nodes.push_back(id);
    racks[number].routers.merge(routers);
  }
  return racks;
}

/// A box for each class in each rack. When the classes are too many to read, a box for each role.
Drawing pack(const Topology& topology) {
  const size_t classes = topology.classes.all().size();
  const std::vector<bool> isolated = isolated_classes(topology);
  Drawing drawing{.racks = find_racks(topology), .boxes_of_class = std::vector<std::set<size_t>>(classes)};
  drawing.framed = drawing.racks.size() > 2;
  std::map<std::tuple<size_t, size_t, bool, bool>, Box> boxes;
  for (size_t rack = 0; rack < drawing.racks.size(); ++rack) {
    for (const NodeId id : drawing.racks[rack].nodes) {
      const size_t number = topology.classes.number_of(id);
      Box& box =
          boxes[{classes > most_boxes ? 0 : number, rack, topology.cluster.nodes[id].is_reflector(), isolated[number]}];
      box.nodes.push_back(id);
      box.isolated = isolated[number];
      box.rack = rack;
    }
  }
  for (auto& [key, box] : boxes) {
    for (const NodeId id : box.nodes) {
      drawing.boxes_of_class[topology.classes.number_of(id)].insert(drawing.boxes.size());
    }
    drawing.boxes.push_back(std::move(box));
  }
  return drawing;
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

std::string caption(const Routers& routers) {
  constexpr size_t most_routers = 4;
  if (routers.size() > most_routers) {
    return counted(routers.size(), "outside router");
  }
  Strings lines = {routers.size() == 1 ? "outside router" : "outside routers"};
  for (const auto& [address, as_number] : routers) {
    lines.push_back(fmt::format("{}, AS {}", address.text(), as_number));
  }
  return join(lines, "<br/>");
}

/// By a label for racks or zones that all its nodes share, or else by its number.
std::string caption(const Cluster& cluster, const Rack& rack, size_t number) {
  if (rack.stands_for > 1) {
    return counted(rack.stands_for, "more rack");
  }
  for (const std::string_view word : {"rack", "zone"}) {
    for (const auto& label : cluster.nodes[rack.nodes.front()].labels.items()) {
      const auto has_it = [&](NodeId id) { return dig(cluster.nodes[id].labels, {label.key()}) == label.value(); };
      if (contains(label.key(), word) && std::ranges::all_of(rack.nodes, has_it)) {
        return fmt::format("{} {}", word, harmless(text_at(label.value(), {})));
      }
    }
  }
  return fmt::format("rack {}", number);
}

void draw_mesh(const Cluster& cluster, const Drawing& drawing, Strings& lines) {
  Strings members;
  size_t nodes = 0;
  for (size_t number = 0; number < drawing.boxes.size(); ++number) {
    if (const Box& box = drawing.boxes[number]; cluster.in_mesh(box.nodes.front()) && !box.isolated) {
      members.push_back(fmt::format("n{}", number));
      nodes += box.nodes.size();
    }
  }
  if (nodes < 2) {
    return;
  }
  // A box can be in only one frame.
  lines.push_back(drawing.framed
                      ? fmt::format("mesh((\"full mesh\")) --- {}", join(members, " & "))
                      : fmt::format("subgraph mesh [\"full mesh\"]\n    {}\n  end", join(members, "\n    ")));
}

void draw_links(const Topology& topology, const Drawing& drawing, Strings& lines) {
  std::set<std::tuple<size_t, size_t, std::string_view>> links;
  const auto connect = [&](NodeId one, NodeId other, std::string_view line, bool both_ways) {
    for (const size_t from : drawing.boxes_of_class[topology.classes.number_of(one)]) {
      for (const size_t to : drawing.boxes_of_class[topology.classes.number_of(other)]) {
        if ((!both_ways || from <= to) && (from != to || drawing.boxes[from].nodes.size() > 1)) {
          links.emplace(from, to, line);
        }
      }
    }
  };
  for (const Graph& graph : topology.graphs) {
    for (const Vertex& vertex : graph.vertices) {
      for (const Link& link : vertex.links) {
        const NodeId other = graph.vertices[link.to].node;
        if (link.they_are_client && !link.we_are_client) {
          connect(vertex.node, other, "-->|reflects to|", false);
        } else if (link.they_are_client == link.we_are_client) {
          connect(vertex.node, other, link.is_internal() ? "---|iBGP|" : "---|eBGP|", true);
        }
      }
    }
  }
  for (const auto& [from, to, line] : links) {
    lines.push_back(fmt::format("n{} {} n{}", from, line, to));
  }
}

void draw_racks(const Cluster& cluster, const Drawing& drawing, Strings& lines) {
  for (size_t number = 1; number < drawing.racks.size(); ++number) {
    const Rack& rack = drawing.racks[number];
    const std::string_view indent = drawing.framed ? "  " : "";
    if (drawing.framed) {
      lines.push_back(fmt::format("subgraph rack{} [\"{}\"]", number, caption(cluster, rack, number)));
    }
    lines.push_back(fmt::format("{}r{}([\"{}\"])", indent, number - 1, caption(rack.routers)));
    for (size_t box = 0; box < drawing.boxes.size(); ++box) {
      if (drawing.boxes[box].rack == number) {
        lines.push_back(fmt::format("{}r{} -.- n{}", indent, number - 1, box));
      }
    }
    if (drawing.framed) {
      lines.emplace_back("end");
    }
  }
}

}  // namespace

std::string draw(const Topology& topology) {
  const Drawing drawing = pack(topology);
  const std::vector<Box>& boxes = drawing.boxes;
  Strings lines = {"graph TD"};
  if (boxes.empty()) {
    lines.emplace_back("none[\"no node has a BGP address\"]");
  }
  for (size_t number = 0; number < boxes.size(); ++number) {
    lines.push_back(fmt::format("n{}[\"{}\"]", number, caption(topology.cluster, boxes[number])));
  }
  draw_mesh(topology.cluster, drawing, lines);
  draw_links(topology, drawing, lines);
  draw_racks(topology.cluster, drawing, lines);
  return join(lines, "\n  ") + "\n";
}

}  // namespace tortie::topology
