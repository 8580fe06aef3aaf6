#include "guard/vital_flows.hpp"

#include <algorithm>

#include "base/documents.hpp"
#include "bgp/topology/sessions.hpp"
#include "policy/discovery.hpp"

namespace tortie::guard {
namespace {

using policy::Direction;
using policy::Host;
using policy::Need;
using policy::Station;

constexpr uint16_t api_port = 6443;
constexpr uint16_t etcd_port = 2379;
constexpr uint16_t etcd_peer_port = 2380;
constexpr uint16_t kubelet_port = 10250;
constexpr uint16_t typha_port = 5473;

/// One end of some connections. Its host is null outside the cluster.
using Ends = std::vector<Station>;
/// By port.
using Servers = std::map<uint16_t, Ends>;

/// The clients, each with its address in every family that the servers have.
Ends facing(const Ends& servers, const Ends& clients) {
  std::set<int> families;
  for (const Station& server : servers) {
    families.insert(server.address->family);
  }
  Ends ends;
  for (const Station& client : clients) {
    for (const int family : families) {
      if (client.address->family == family) {
        ends.push_back(client);
      } else if (client.host != nullptr && client.host->address(family)) {
        ends.push_back({client.host, client.host->address(family)});
      }
    }
  }
  return ends;
}

class VitalFlows {
 public:
  VitalFlows(View& view, const policy::Ruleset& rules) : view_(view), rules_(rules) {
    for (const auto& [name, host] : rules.hosts) {
      for (const Address& address : host.addresses) {
        owners_.emplace(address, &host);
      }
      if (!host.node.empty() && !host.addresses.empty()) {
        nodes_.push_back({&host, host.addresses.front()});
      }
    }
  }

  std::vector<Need> gather() {
    const Access& access = view_.sight.access();
    for (const Opening& opening : access.openings) {
      add_opening(opening);
    }
    add_kubernetes(access);
    add_bgp();
    std::ranges::move(policy::discovery_for(needs_), std::back_inserter(needs_));
    return std::move(needs_);
  }

 private:
  void add_opening(const Opening& opening);
  void add_kubernetes(const Access& access);
  void add_bgp();
  void connect(const std::string& what, const Ends& clients, const Ends& servers, uint16_t port,
               bool with_itself = true);
  void connect(const std::string& what, const Ends& clients, const Servers& servers);
  void add_server(const Url& url, uint16_t usual_port, Servers& servers) const;
  Servers servers_of(const std::string& in_namespace, const std::string& service);
  Json kubeadm_configuration();
  [[nodiscard]] Ends labelled_control_plane() const;
  [[nodiscard]] Station end_at(const Address& address) const;
  bool has_cluster_type(std::string_view type);
  /// What Kubernetes doesn't tell is guessed on the safe side.
  void ask_kubernetes(const std::function<void(KubernetesCore& core)>& ask);

  View& view_;
  const policy::Ruleset& rules_;
  std::map<Address, const Host*> owners_;
  Ends nodes_;
  std::vector<Need> needs_;
};

Station VitalFlows::end_at(const Address& address) const {
  const auto owner = owners_.find(address);
  return {owner == owners_.end() ? nullptr : owner->second, address};
}

void VitalFlows::connect(const std::string& what, const Ends& clients, const Ends& servers, uint16_t port,
                         bool with_itself) {
  for (const Direction way : policy::directions) {
    Need need{.what = what, .direction = way, .port = port, .with_itself = with_itself};
    std::ranges::copy_if(way == Direction::ingress ? servers : clients, std::back_inserter(need.stations),
                         [](const Station& end) { return end.host != nullptr; });
    for (const Station& other : way == Direction::ingress ? clients : servers) {
      need.peers.push_back(policy::alone(*other.address));
    }
    needs_.push_back(std::move(need));
  }
}

void VitalFlows::connect(const std::string& what, const Ends& clients, const Servers& servers) {
  for (const auto& [port, ends] : servers) {
    connect(what, facing(ends, clients), ends, port);
  }
}

/// Without a source, each that the host has an address of.
bool is_reached_over(const Host& host, const Opening& opening, int family) {
  if (opening.source) {
    return opening.source->address.family == family;
  }
  const bool has_family = host.address(family) || (family == 4 && host.addresses.empty());
  return has_family && opening.protocol != (family == 4 ? policy::icmpv6 : policy::icmp);
}

void add_stations(const Host& host, const Opening& opening, int family, Ends& stations) {
  const std::optional<Address> near = opening.source ? opening.near.value_or(opening.source->address) : opening.near;
  const std::optional<Address> address =
      near && near->family == family ? host.address_near(*near) : host.address(family);
  stations.push_back({&host, address, opening.interface});
  // Unless the task knows where it came in, the Node's own address may be the way too.
  if (!opening.near && address != host.address(family)) {
    stations.push_back({&host, host.address(family), opening.interface});
  }
}

void VitalFlows::add_opening(const Opening& opening) {
  Need need{.what = opening.what, .protocol = opening.protocol, .port = opening.port, .is_for_anyone = !opening.source};
  need.peers = opening.source ? std::vector{*opening.source} : std::vector{Network{{4}}, Network{{6}}};
  const auto add = [&](const Host& host) {
    for (const int family : topology::families) {
      if (is_reached_over(host, opening, family)) {
        add_stations(host, opening, family, need.stations);
      }
    }
  };
  // A name that no host has, such as a short one, may mean any of them.
  const auto unknown =
      std::ranges::find_if(opening.nodes, [&](const std::string& name) { return !rules_.hosts.contains(name); });
  if (unknown != opening.nodes.end()) {
    need.what += fmt::format(" (for every host, since none is named {})", quote(*unknown));
  }
  if (opening.nodes.empty() || unknown != opening.nodes.end()) {
    for (const auto& [name, host] : rules_.hosts) {
      add(host);
    }
  } else {
    for (const std::string& name : opening.nodes) {
      add(rules_.hosts.at(name));
    }
  }
  needs_.push_back(std::move(need));
}

void VitalFlows::ask_kubernetes(const std::function<void(KubernetesCore& core)>& ask) {
  try {
    ask(view_.sight.kubernetes());
  } catch (const Error& error) {
    if (is_transient(error.kind()) && !view_.sight.is_kubernetes_apart()) {
      throw;
    }
  }
}

Servers VitalFlows::servers_of(const std::string& in_namespace, const std::string& service) {
  Servers servers;
  ask_kubernetes([&](KubernetesCore& core) {
    for (const auto& [text, port] : core.service_backends(in_namespace, service)) {
      if (const auto address = parse_address(text)) {
        servers[port].push_back(end_at(*address));
      }
    }
  });
  return servers;
}

Json VitalFlows::kubeadm_configuration() {
  Json configuration;
  ask_kubernetes([&](KubernetesCore& core) {
    const std::string text = core.config_value("kube-system", "kubeadm-config", "ClusterConfiguration");
    for (Json& document : parse_documents(text, {"kubeadm's configuration", ErrorKind::protocol})) {
      configuration = std::move(document);
    }
  });
  return configuration;
}

/// A name counts only if it is a host's. Nothing is looked up, as the nodes may resolve it otherwise.
void VitalFlows::add_server(const Url& url, uint16_t usual_port, Servers& servers) const {
  const auto port = static_cast<uint16_t>(parse_decimal(url.port, UINT16_MAX).value_or(usual_port));
  const std::string bare = url.host.starts_with('[') ? url.host.substr(1, url.host.size() - 2) : url.host;
  if (const auto address = parse_address(bare)) {
    if (bare != "::1" && !bare.starts_with("127.")) {
      servers[port].push_back(end_at(*address));
    }
    return;
  }
  for (const std::string& name : {bare, bare.substr(0, bare.find('.'))}) {
    if (const auto host = rules_.hosts.find(name); host != rules_.hosts.end() && !host->second.addresses.empty()) {
      servers[port].push_back({&host->second, host->second.addresses.front()});
      return;
    }
  }
}

Ends VitalFlows::labelled_control_plane() const {
  Ends found;
  std::ranges::copy_if(nodes_, std::back_inserter(found), [](const Station& node) {
    return node.host->labels().contains("node-role.kubernetes.io/control-plane") ||
           node.host->labels().contains("node-role.kubernetes.io/master");
  });
  return found;
}

bool VitalFlows::has_cluster_type(std::string_view type) {
  return std::ranges::count(split(text_at(rules_.history.stock.information(), {"clusterType"}), ','), type) > 0;
}

void VitalFlows::add_kubernetes(const Access& access) {
  Servers api = servers_of("default", "kubernetes");
  const uint16_t port = api.empty() ? api_port : api.begin()->first;
  // One that is down is not behind the Service, and will be back.
  for (const Station& node : labelled_control_plane()) {
    if (std::ranges::count(api[port], node.host, &Station::host) == 0) {
      api[port].push_back(node);
    }
  }
  const bool is_guess = api.empty();
  const Ends control_plane = is_guess ? api[port] = nodes_ : api[port];
  const Json kubeadm = kubeadm_configuration();
  const auto add_written = [&](const Json& text, uint16_t usual_port, Servers& servers) {
    unless_refused([&] { add_server(parse_url(text_at(text, {}), {"", ErrorKind::protocol}), usual_port, servers); });
  };
  add_written(dig(kubeadm, {"controlPlaneEndpoint"}), port, api);
  connect("the API server", nodes_, api);
  if (has_cluster_type("kubespray")) {
    // Kubespray's kubelets reach it through a proxy on the loopback interface, which `*` covers.
    Ends inner;
    for (const Station& node : nodes_) {
      inner.push_back({node.host, parse_address("127.0.0.1"), std::string(policy::loopback_interface)});
    }
    for (const Direction way : policy::directions) {
      needs_.push_back(
          {"the API server on localhost", way, policy::tcp, port, inner, {*parse_network("127.0.0.1/32")}});
    }
  }
  connect("the kubelet from the control plane", control_plane, Servers{{kubelet_port, nodes_}});

  Servers etcd;
  for (const Json& url : dig(kubeadm, {"etcd", "external", "endpoints"})) {
    add_written(url, etcd_port, etcd);
  }
  for (const Url& url : access.etcd) {
    add_server(url, etcd_port, etcd);
  }
  if (etcd.empty()) {
    std::ranges::copy_if(control_plane, std::back_inserter(etcd[etcd_port]),
                         [](const Station& end) { return end.host != nullptr; });
  }
  Ends members;
  for (const auto& [client_port, ends] : etcd) {
    members.insert(members.end(), ends.begin(), ends.end());
  }
  connect("etcd", rules_.history.stock.store().core() == nullptr ? nodes_ : control_plane, etcd);
  connect("etcd between its members", members, members, etcd_peer_port, false);

  Servers typha = servers_of(view_.sight.node_namespace(), "calico-typha");
  if (typha.empty() && has_cluster_type("typha")) {
    typha[typha_port] = nodes_;
  }
  connect("Typha", nodes_, typha);
}

void VitalFlows::add_bgp() {
  const std::string& backend = view_.sight.backend();
  if (!backend.empty() && backend != "bird") {
    return;
  }
  topology::Resources resources{.peers = copies_of(view_.all(kinds::bgp_peer)),
                                .configurations = copies_of(view_.all(kinds::bgp_configuration))};
  for (const auto& [name, host] : rules_.hosts) {
    if (!host.node.empty() && host.node.back().when.lasts()) {
      topology::trim_node(resources.nodes.emplace_back(*host.node.back().resource));
    }
  }
  const topology::Cluster cluster(std::move(resources));
  const topology::Peerings peerings(cluster, cluster.everyone());
  const auto port_or_default = [](uint16_t port) { return port == 0 ? topology::default_port : port; };
  Ends mesh;
  Servers mesh_by_port;
  // Nodes with the same peers are judged together.
  std::map<std::tuple<Direction, uint16_t, std::vector<Network>>, Ends> explicit_peers;
  for (const topology::NodeId id : cluster.everyone()) {
    const topology::Node& node = cluster.nodes[id];
    std::vector<topology::Session> sessions = peerings.node_sessions(id);
    std::ranges::copy(peerings.outside_sessions(id), std::back_inserter(sessions));
    for (const int family : topology::families) {
      if (!node.address(family)) {
        continue;
      }
      const Station own{&rules_.hosts.at(node.name), node.address(family)};
      if (cluster.in_mesh(id)) {
        mesh.push_back(own);
        mesh_by_port[port_or_default(node.port)].push_back(own);
      }
      std::map<std::pair<Direction, uint16_t>, std::vector<Network>> ways;
      for (const topology::Session& session : sessions) {
        if (session.address.family == family) {
          ways[{Direction::ingress, port_or_default(node.port)}].push_back(policy::alone(session.address));
          ways[{Direction::egress, port_or_default(session.port)}].push_back(policy::alone(session.address));
        }
      }
      for (auto& [way, peers] : ways) {
        // With itself among them, a node of a full mesh has the same list as the others.
        if (peers.size() + 1 >= cluster.nodes.size() && peers.size() > 1) {
          peers.push_back(policy::alone(*own.address));
        }
        std::ranges::sort(peers);
        explicit_peers[{way.first, way.second, std::move(peers)}].push_back(own);
      }
    }
  }
  for (const auto& [port, ends] : mesh_by_port) {
    connect("BGP", mesh, ends, port, false);
  }
  for (auto& [key, ends] : explicit_peers) {
    const auto& [way, port, peers] = key;
    needs_.push_back({"BGP", way, policy::tcp, port, std::move(ends), peers, false, false});
  }
}

}  // namespace

std::vector<Need> vital_flows(View& view, const policy::Ruleset& rules) { return VitalFlows(view, rules).gather(); }

}  // namespace tortie::guard
