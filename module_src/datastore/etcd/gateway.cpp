#include "datastore/etcd/gateway.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "datastore/etcd/errors.hpp"
#include "net/srv.hpp"

namespace tortie {
namespace {

/// etcd 3.4 and later, 3.3, and 3.2.
constexpr std::array<std::string_view, 3> gateway_prefixes{"/v3", "/v3beta", "/v3alpha"};

/// How long the preferred member has to itself before the others are asked too.
constexpr double head_start_seconds = 0.25;

/// Whether every member would say the same, so that asking another is pointless.
bool is_cluster_wide(const Error& error) {
  return error.is_too_large() || error.kind() == ErrorKind::auth || error.kind() == ErrorKind::forbidden ||
         error.kind() == ErrorKind::rejected;
}

/// One error for all the members. It is worth retrying if any member's is.
Error combined(std::vector<Error> errors) {
  if (errors.size() == 1) {
    return errors.front();
  }
  // A member that answered knows more than one that was out of reach.
  const auto rank = [](const Error& error) {
    return error.kind() == ErrorKind::unavailable ? 2 : (is_transient(error.kind()) ? 1 : 0);
  };
  const Error leading = *std::ranges::max_element(errors, {}, rank);
  Strings causes;
  for (const Error& error : errors) {
    causes.push_back(fmt::format("({}) {}", causes.size() + 1, error.what()));
  }
  return {leading.kind(), fmt::format("none of the {} etcd endpoints answered. {}", errors.size(), join(causes, " ")),
          leading.retry_after()};
}

}  // namespace

std::vector<Url> etcd_endpoints_of(const Connection& connection, const Deadline& deadline) {
  if (connection.discovery_domain.empty()) {
    return connection.endpoints;
  }
  for (const auto& [scheme, service] : {std::pair("https", "_etcd-client-ssl"), std::pair("http", "_etcd-client")}) {
    const std::string name = fmt::format("{}._tcp.{}", service, connection.discovery_domain);
    std::vector<Url> endpoints;
    for (const std::string& target : lookup_srv(name, deadline.within(connection.request_timeout))) {
      endpoints.push_back(
          parse_url(fmt::format("{}://{}", scheme, target), {"an SRV record of " + name, ErrorKind::config}));
    }
    if (!endpoints.empty()) {
      return endpoints;
    }
  }
  throw Error(ErrorKind::dns,
              fmt::format("{} has no _etcd-client-ssl or _etcd-client SRV record. Check etcdDiscoverySrv.",
                          quote(connection.discovery_domain)));
}

EtcdGateway::EtcdGateway(Connection connection, Deadline deadline, Journal& journal)
    : connection_(std::move(connection)),
      deadline_(std::move(deadline)),
      journal_(journal),
      http_({connection_.tls, connection_.proxy, connection_.request_timeout}, deadline_, journal) {
  if (connection_.username.empty()) {
    token_ = "";
  }
}

EtcdGateway::Answer EtcdGateway::call(const Request& request) {
  if (members_.empty()) {
    for (Url& url : etcd_endpoints_of(connection_, deadline_)) {
      members_.push_back({std::move(url)});
    }
  }
  const bool token_is_old = token_ && !token_->empty();
  if (auto failure = log_in()) {
    return {.failure = std::move(failure)};
  }
  Answer answer = race(request);
  // Tokens expire, and a restart forgets them.
  if (token_is_old && answer.failure &&
      (answer.failure->kind() == ErrorKind::auth || contains(answer.failure->what(), "revision of auth store"))) {
    token_.reset();
    const bool in_doubt = answer.in_doubt;
    answer = call(request);
    answer.in_doubt = answer.in_doubt || in_doubt;
  }
  return answer;
}

std::optional<Error> EtcdGateway::log_in() {
  if (token_) {
    return std::nullopt;
  }
  const Answer answer = race(
      {"POST", "/auth/authenticate", to_text({{"name", connection_.username}, {"password", connection_.password}})});
  if (answer.failure && !contains(answer.failure->what(), "authentication is not enabled")) {
    return answer.failure;
  }
  token_ = text_at(answer.body, {"token"});
  journal_.keep_secret(*token_);
  return std::nullopt;
}

void EtcdGateway::start(size_t member, Request request) {
  request.path.insert(0, gateway_prefixes.at(members_[member].prefix));
  // Without a leader, fail now and not after etcd's own seven seconds.
  request.headers.emplace_back("Grpc-Metadata-hasleader: true");
  if (token_ && !token_->empty()) {
    request.headers.push_back("Authorization: " + *token_);
  }
  http_.start(member, members_[member].url, request);
}

/// Nothing when the member is to be asked again, under the next prefix.
std::optional<EtcdGateway::Answer> EtcdGateway::interpret(const Exchange& exchange) {
  Member& member = members_[exchange.ticket];
  if (exchange.failure) {
    return Answer{.failure = exchange.failure, .in_doubt = exchange.sent};
  }
  if (exchange.reply.status != 200) {
    const EtcdRefusal refusal(exchange.reply);
    if (refusal.is_unrouted()) {
      member.prefix = (member.prefix + 1) % gateway_prefixes.size();
      if (member.prefix != 0) {
        return std::nullopt;
      }
    }
    return Answer{.failure = refusal.error(member.url, http_.server_certificate(member.url)),
                  .in_doubt = exchange.sent && !refusal.is_certain()};
  }
  try {
    const bool is_json = trim(exchange.reply.body).starts_with('{');
    Json body = is_json ? parse_json(exchange.reply.body, {"the reply from " + member.url.text(), ErrorKind::protocol})
                        : Json();
    // An empty object would read as "no such key". Every real reply has a header.
    if (!dig(body, {"header"}).is_object()) {
      throw unexpected_reply(member.url, exchange.reply, "", "etcd").adding("The reply is not etcd's JSON.");
    }
    return Answer{.body = std::move(body)};
  } catch (const Error& error) {
    return Answer{.failure = error, .in_doubt = exchange.sent};
  }
}

/// Asks the preferred member, and all the others as soon as it fails or is slow. The first answer wins.
EtcdGateway::Answer EtcdGateway::race(const Request& request) {
  std::vector<Error> failures;
  bool in_doubt = false;
  size_t started = 1;
  start(0, request);
  const Deadline head_start(head_start_seconds);
  while (http_.busy()) {
    const auto exchange = http_.next(started < members_.size() ? std::optional(head_start.remaining()) : std::nullopt);
    if (exchange) {
      auto answer = interpret(*exchange);
      if (!answer) {
        start(exchange->ticket, request);
        continue;
      }
      in_doubt = in_doubt || answer->in_doubt;
      if (!answer->failure || is_cluster_wide(*answer->failure)) {
        answer->in_doubt = http_.abandon() || in_doubt;
        journal_.answered(members_[exchange->ticket].url.text());
        std::swap(members_.front(), members_[exchange->ticket]);
        return std::move(*answer);
      }
      failures.push_back(*answer->failure);
    }
    for (; started < members_.size() && !deadline_.expired(); ++started) {
      start(started, request);
    }
  }
  return {.failure = combined(std::move(failures)), .in_doubt = in_doubt};
}

}  // namespace tortie
