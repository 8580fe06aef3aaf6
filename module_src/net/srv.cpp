#include "net/srv.hpp"

// The calls that newer c-ares deprecates are the only ones that older distributions have.
#define CARES_NO_DEPRECATED
#include <ares.h>
#include <arpa/nameser.h>
#include <fmt/format.h>
#include <sys/select.h>

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "net/search_list.hpp"

namespace tortie {
namespace {

struct SrvAnswer {
  std::optional<int> status;
  ares_srv_reply* records = nullptr;
};

void on_srv_answer(void* data, int status, int /*timeouts*/, unsigned char* packet, int size) {
  auto& answer = *static_cast<SrvAnswer*>(data);
  answer.status = status == ARES_SUCCESS ? ares_parse_srv_reply(packet, size, &answer.records) : status;
}

/// `absolute` is one of the names that `name` may stand for.
Strings query_srv(const std::string& name, const std::string& absolute, const Deadline& deadline) {
  SrvAnswer answer;
  ares_channel channel = nullptr;
  if (const int status = ares_init(&channel); status != ARES_SUCCESS) {
    throw Error(ErrorKind::dns,
                fmt::format("cannot start a DNS resolver ({}). Check /etc/resolv.conf.", ares_strerror(status)));
  }
  ares_query(channel, absolute.c_str(), ns_c_in, ns_t_srv, on_srv_answer, &answer);
  while (!answer.status && !deadline.expired()) {
    fd_set readers;
    fd_set writers;
    FD_ZERO(&readers);
    FD_ZERO(&writers);
    timeval wait{0, deadline.poll_milliseconds() * 1000L};
    select(ares_fds(channel, &readers, &writers), &readers, &writers, nullptr, &wait);
    ares_process(channel, &readers, &writers);
  }
  const int status = answer.status.value_or(ARES_ETIMEOUT);
  ares_destroy(channel);

  const std::unique_ptr<ares_srv_reply, decltype(&ares_free_data)> owner(answer.records, ares_free_data);
  if (status != ARES_SUCCESS && status != ARES_ENOTFOUND && status != ARES_ENODATA) {
    throw Error(ErrorKind::dns, fmt::format("cannot look up the SRV records of {} ({}). Check this host's resolver.",
                                            quote(name), ares_strerror(status)));
  }
  Strings targets;
  for (const ares_srv_reply* record = answer.records; record != nullptr; record = record->next) {
    targets.push_back(fmt::format("{}:{}", record->host, record->port));
  }
  return targets;
}

}  // namespace

Strings lookup_srv(const std::string& name, const Deadline& deadline) {
  std::optional<Error> failure;
  for (const std::string& absolute : search_names(name)) {
    try {
      if (Strings targets = query_srv(name, absolute, deadline); !targets.empty()) {
        return targets;
      }
    } catch (const Error& error) {
      failure = failure.value_or(error);
    }
  }
  if (failure) {
    throw Error(*failure);
  }
  return {};
}

}  // namespace tortie
