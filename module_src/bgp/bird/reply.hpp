#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calico/values/address.hpp"

namespace tortie::bird {

struct Line {
  int code = 0;
  std::string text;

  bool operator==(const Line&) const = default;
};

using Reply = std::vector<Line>;

/// Assembles one reply of BIRD's control socket from bytes as they arrive.
class ReplyReader {
 public:
  /// Says whether the reply is complete; what follows it is dropped. Throws `protocol` for what BIRD doesn't send, and
  /// past the limits.
  bool feed(std::string_view bytes);
  /// The complete reply. Throws `protocol` when it is BIRD's refusal.
  Reply take();

 private:
  void end_line();

  std::string partial_;
  size_t size_ = 0;
  Reply lines_;
  bool complete_ = false;
};

/// A BGP row of `show protocols`.
struct Protocol {
  std::string name;
  /// mesh, global, node or local_workload, by confd's naming. Any other name is `other`, and has no address.
  std::string type;
  std::optional<Address> address;
  /// BIRD's own: up, start, wait, feed, stop, flush or down.
  std::string protocol_state;
  /// BGP's: Established, Active, Connect, Passive, Idle and so on, or Down.
  std::string state;
  std::string since;
  std::string error;

  [[nodiscard]] bool established() const { return state == "Established"; }
};

/// What `show status` says.
struct Status {
  std::optional<Address> router_id;
  bool graceful_restart = false;
  /// Until BIRD gives up waiting for its peers.
  std::optional<int64_t> seconds_left;
};

/// Both throw `protocol` for a reply that is not the one to their command.
std::vector<Protocol> read_protocols(const Reply& reply);
Status read_status(const Reply& reply);

}  // namespace tortie::bird
