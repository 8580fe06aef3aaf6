#include "bgp/bird/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bgp/topology/finding.hpp"

namespace tortie::bird {
namespace {

/// Parts of BIRD 1.6's errors. The first that fits counts.
constexpr auto causes_by_error = std::to_array<std::pair<std::string_view, Cause>>({
    {"Received: Bad peer AS", Cause::our_as},
    {"Bad peer AS", Cause::their_as},
    {"MD5", Cause::no_md5},
    {"Bad BGP identifier", Cause::same_router_id},
    {"Maximum number of prefixes", Cause::too_many_routes},
    {"Administrative", Cause::shut_down},
    {"Connection rejected", Cause::unwanted},
    {"Peer de-configured", Cause::unwanted},
    {"Connection reset", Cause::closed},
    {"Connection closed", Cause::closed},
    {"Hold timer expired", Cause::stalled},
    {"Connection refused", Cause::refused},
    {"No route to host", Cause::unreachable},
    {"unreachable", Cause::unreachable},
    {"Neighbor lost", Cause::unreachable},
    {"timed out", Cause::silent},
});

std::string_view advice_pattern(Cause cause) {
  switch (cause) {
    case Cause::their_as:
      return "{there} has another AS number than {here} expects. Correct the BGPPeer's asNumber, or the peer's own.";
    case Cause::our_as:
      return "{there} expects another AS number of {here}. Correct it on that side, or the Node's asNumber.";
    case Cause::no_md5:
      return "The kernel of {here} can't sign the session with a password. It needs CONFIG_TCP_MD5SIG.";
    case Cause::same_router_id:
      return "{there} and {here} have one router ID. Check their IPv4 addresses, and CALICO_ROUTER_ID.";
    case Cause::too_many_routes:
      return "{there} got more routes than it allows. Raise its prefix limit, and clear the session there.";
    case Cause::shut_down:
      return "{there} ended the session on purpose. If it is not restarting, enable the session there.";
    case Cause::unwanted:
      return "{there} answers, but has no session for {here}. On a router, add it as a neighbour. On a node, read "
             "calico-node's log.";
    case Cause::closed:
      return "{there} hung up. Check that its BGP daemon still runs, and has {here} as a neighbour.";
    case Cause::stalled:
      return "{there} stopped answering in mid-session. Look for a crash, packet loss, or too large an MTU.";
    case Cause::refused:
      return "{there} is up, but refuses the connection. Check that its BGP daemon runs, on the expected port, and "
             "that no firewall rejects it.";
    case Cause::unreachable:
      return "{there} can't be reached. Check that it is running, at that address.";
    case Cause::silent:
      return "{there} doesn't answer. Check that it is running, that no firewall drops its BGP port, and that both "
             "sides have the same password.";
    case Cause::unknown:
      break;
  }
  return "Check that {there} is running, and that its BGP port can be reached from {here}.";
}

}  // namespace

std::string Outage::peer() const {
  return node.empty() ? address.text() : fmt::format("{} ({})", node, address.text());
}

std::string Outage::symptom() const { return excerpt(state) + (error.empty() ? "" : ", " + excerpt(error)); }

Cause cause_of(const Outage& outage) {
  const auto* found =
      std::ranges::find_if(causes_by_error, [&](const auto& known) { return contains(outage.error, known.first); });
  if (found != causes_by_error.end()) {
    return found->second;
  }
  return outage.error.empty() && outage.state == "Connect" ? Cause::silent : Cause::unknown;
}

std::string advice_for(const Outage& outage, std::string_view here) {
  const Cause cause = cause_of(outage);
  std::string advice = fmt::format(fmt::runtime(advice_pattern(cause)), fmt::arg("here", here),
                                   fmt::arg("there", outage.node.empty() ? outage.address.text() : outage.node));
  if (!outage.node.empty() && cause <= Cause::stalled) {
    advice += fmt::format(" If its machine is gone, {}.", topology::repair_for(outage.node));
  }
  return advice;
}

std::string stale_advice_for(const Outage& outage) {
  return fmt::format(
      "The peer {} is down and has no Kubernetes Node, so it is probably the old Node of a machine that was replaced. "
      "If so, {}.",
      outage.peer(), topology::repair_for(outage.node));
}

}  // namespace tortie::bird
