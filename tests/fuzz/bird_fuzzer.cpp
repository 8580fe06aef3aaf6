#include <algorithm>

#include "bgp/bird/health.hpp"
#include "fuzz.hpp"

namespace {

using namespace tortie;

/// The reply when `text` arrives in pieces of that size. Nothing when it is incomplete or refused.
std::optional<bird::Reply> read_in_pieces(std::string_view text, size_t size) {
  try {
    bird::ReplyReader reader;
    for (size_t start = 0; start < text.size(); start += size) {
      if (reader.feed(text.substr(start, size))) {
        return reader.take();
      }
    }
  } catch (const Error& error) {
    fuzz::require(error.kind() == ErrorKind::protocol, "a bad reply is a protocol error");
  }
  return std::nullopt;
}

template <typename Value>
Value read_or_empty(Value (*read)(const bird::Reply&), const bird::Reply& reply) {
  try {
    return read(reply);
  } catch (const Error& error) {
    fuzz::require(!has_control_characters(error.what()), "a message stays on one line");
    return {};
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzz::as_text(data, size);
  const auto reply = read_in_pieces(text, size);
  fuzz::require(reply == read_in_pieces(text, 1 + size % 7), "a reply doesn't depend on how it arrives");
  if (!reply) {
    return 0;
  }
  const bird::Daemon daemon{.present = true,
                            .status = read_or_empty(bird::read_status, *reply),
                            .protocols = read_or_empty(bird::read_protocols, *reply)};
  const bird::Health health = bird::assess({daemon}, {}, {});
  fuzz::require(health.sessions.size() == daemon.protocols.size(), "every session is reported");
  fuzz::require(!to_text(health.sessions).empty(), "the sessions can be printed");
  const bool routing = std::ranges::any_of(daemon.protocols, &bird::Protocol::established) && !health.graceful_restart;
  fuzz::require(routing || !health.obstacles.empty(), "a node without an established session is never ready");
  return 0;
}
