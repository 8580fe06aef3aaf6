#include "bgp/bird/reply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace tortie::bird {
namespace {

// The reply codes, from doc/reply_codes in BIRD's source.
constexpr int status_report = 13;
constexpr int graceful_restart_status = 24;
constexpr int protocol_list = 1002;
constexpr int uptime = 1011;
constexpr int protocol_heading = 2002;
constexpr int first_error = 8000;
constexpr int no_protocols_match = 8003;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes the first word from `text`, and returns it.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trim(text.substr(word.size()));
  return word;
}

std::optional<std::string_view> after(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

std::optional<Address> address_in(std::string_view spelling) {
  for (const char separator : {'.', ':'}) {
    std::string text(spelling.substr(0, spelling.find("_port_")));
    std::ranges::replace(text, '_', separator);
    if (const auto address = parse_address(text)) {
      return address;
    }
  }
  return std::nullopt;
}

void read_name(Protocol& protocol) {
  protocol.type = "other";
  for (const std::string_view prefix : {"Mesh_", "Global_", "Node_", "Local_Workload_"}) {
    if (const auto rest = after(protocol.name, prefix)) {
      protocol.address = address_in(*rest);
      if (protocol.address) {
        protocol.type = lower(prefix.substr(0, prefix.size() - 1));
      }
    }
  }
}

/// The columns are name, proto, table, state, since and info.
std::optional<Protocol> read_row(std::string_view row) {
  std::string_view rest = trim(row);
  Protocol protocol{.name = std::string(take_word(rest))};
  if (take_word(rest) != "BGP") {
    return std::nullopt;
  }
  take_word(rest);
  protocol.protocol_state = take_word(rest);
  // A time, a date or both, as "timeformat" has it.
  Strings since;
  while (!rest.empty() && is_digit(rest.front())) {
    since.emplace_back(take_word(rest));
  }
  protocol.since = join(since, " ");
  if (protocol.protocol_state.empty()) {
    throw Error(ErrorKind::protocol, fmt::format("its list of protocols has the incomplete row {}", quote(row)));
  }
  const bool down = protocol.protocol_state == "down" || protocol.protocol_state == "flush";
  protocol.state = down ? "Down" : take_word(rest);
  protocol.error = excerpt(rest);
  read_name(protocol);
  return protocol;
}

}  // namespace

bool ReplyReader::feed(std::string_view bytes) {
  while (!bytes.empty() && !complete_) {
    const std::string_view part = bytes.substr(0, bytes.find('\n'));
    size_ += std::min(part.size() + 1, bytes.size());
    if (partial_.size() + part.size() > limits::bird_line_bytes || size_ > limits::bird_reply_bytes ||
        lines_.size() >= limits::bird_reply_lines) {
      throw Error(ErrorKind::protocol, fmt::format("its reply is over the limit of {} MiB, {} lines or {} bytes a line",
                                                   limits::bird_reply_bytes / limits::mebibyte,
                                                   limits::bird_reply_lines, limits::bird_line_bytes));
    }
    partial_ += part;
    if (part.size() == bytes.size()) {
      break;
    }
    bytes.remove_prefix(part.size() + 1);
    end_line();
  }
  return complete_;
}

void ReplyReader::end_line() {
  const std::string line = std::exchange(partial_, {});
  if (line.starts_with('+')) {
    return;  // A log message, which belongs to no reply.
  }
  if (line.starts_with(' ') && !lines_.empty()) {
    lines_.push_back({lines_.back().code, line.substr(1)});
    return;
  }
  constexpr size_t digits = 4;
  const char mark = line.size() > digits ? line[digits] : ' ';
  if (line.size() < digits || !std::all_of(line.begin(), line.begin() + digits, is_digit) ||
      (mark != ' ' && mark != '-')) {
    throw Error(ErrorKind::protocol, fmt::format("it sent {}, which is not BIRD's protocol", quote(line)));
  }
  lines_.push_back({std::stoi(line.substr(0, digits)), line.substr(std::min(line.size(), digits + 1))});
  complete_ = mark == ' ';
}

Reply ReplyReader::take() {
  for (const Line& line : lines_) {
    if (line.code >= first_error && line.code != no_protocols_match) {
      throw Error(ErrorKind::protocol, fmt::format("it refused with {} {}", line.code, quote(line.text)));
    }
  }
  return std::move(lines_);
}

std::vector<Protocol> read_protocols(const Reply& reply) {
  std::vector<Protocol> protocols;
  for (const Line& line : reply) {
    if (line.code == protocol_list) {
      if (auto protocol = read_row(line.text)) {
        protocols.push_back(std::move(*protocol));
      }
    } else if (line.code != 0 && line.code != protocol_heading && line.code != no_protocols_match) {
      throw Error(ErrorKind::protocol, fmt::format("it sent {} for its list of protocols", quote(line.text)));
    }
  }
  return protocols;
}

Status read_status(const Reply& reply) {
  if (reply.empty() || reply.back().code != status_report) {
    throw Error(ErrorKind::protocol, "its status report is incomplete");
  }
  Status status;
  for (const Line& line : reply) {
    if (const auto id = after(trim(line.text), "Router ID is "); id && line.code == uptime) {
      status.router_id = parse_address(*id);
    }
    if (line.code == graceful_restart_status) {
      status.graceful_restart = true;
      if (const auto timer = after(trim(line.text), "Wait timer is ")) {
        status.seconds_left = parse_integer(timer->substr(0, timer->find('/')));
      }
    }
  }
  return status;
}

}  // namespace tortie::bird
