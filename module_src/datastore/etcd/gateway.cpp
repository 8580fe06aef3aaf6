#include "datastore/etcd/gateway.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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
  // That member might yet have answered.
  if (const auto cut_short = std::ranges::find_if(errors, &Error::is_out_of_time); cut_short != errors.end()) {
    return *cut_short;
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

/// One request, put to the members until one answers for the cluster.
class EtcdGateway::Race {
 public:
  Race(EtcdGateway& gateway, const Request& request, std::string token)
      : gateway_(gateway), request_(request), token_(std::move(token)), http_(gateway.http_.lease()) {}

  /// Asks the preferred member, and all the others as soon as it fails or is slow. The first answer wins.
  Answer at_once() {
    const size_t count = gateway_.members_.size();
    size_t started = 1;
    start(first_);
    const Deadline head_start(head_start_seconds);
    while (http_->busy()) {
      const auto exchange = http_->next(started < count ? std::optional(head_start.remaining()) : std::nullopt);
      const Outcome outcome = exchange ? take(*exchange) : Outcome::failed;
      if (outcome == Outcome::settled) {
        return std::move(answer_);
      }
      for (; outcome == Outcome::failed && started < count && !gateway_.deadline_.expired(); ++started) {
        start((first_ + started) % count);
      }
    }
    return lost();
  }

  /// Asks the next member only when the one before has certainly not acted on the request.
  Answer in_turn() {
    const size_t count = gateway_.members_.size();
    for (size_t tried = 0; tried < count && !in_doubt_ && (tried == 0 || !gateway_.deadline_.expired()); ++tried) {
      start((first_ + tried) % count);
      while (const auto exchange = http_->next()) {
        if (take(*exchange) == Outcome::settled) {
          return std::move(answer_);
        }
      }
      gateway_.preferred_ = (first_ + tried + 1) % count;
    }
    return lost();
  }

 private:
  enum class Outcome { settled, failed, asked_again };

  void start(size_t member) {
    Request request = request_;
    prefixes_[member] = gateway_.members_[member].prefix;
    request.path.insert(0, gateway_prefixes.at(prefixes_[member]));
    // Without a leader, fail now and not after etcd's own seven seconds.
    request.headers.emplace_back("Grpc-Metadata-hasleader: true");
    if (!token_.empty()) {
      request.headers.push_back("Authorization: " + token_);
    }
    http_->start(member, gateway_.members_[member].url, request);
  }

  Outcome take(const Exchange& exchange) {
    Member& member = gateway_.members_[exchange.ticket];
    if (!exchange.failure && exchange.reply.status != 200 && EtcdRefusal(request_, exchange.reply).is_unrouted()) {
      const size_t next = (prefixes_[exchange.ticket] + 1) % gateway_prefixes.size();
      member.prefix = next;
      if (++unrouted_[exchange.ticket] < gateway_prefixes.size()) {
        start(exchange.ticket);
        return Outcome::asked_again;
      }
    }
    answer_ = interpret(member.url, exchange);
    in_doubt_ = in_doubt_ || answer_.in_doubt;
    if (answer_.failure && !is_cluster_wide(*answer_.failure)) {
      failures_.push_back(*answer_.failure);
      return Outcome::failed;
    }
    answer_.in_doubt = http_->abandon() || in_doubt_;
    gateway_.journal_.answered(member.url.text());
    gateway_.preferred_ = exchange.ticket;
    return Outcome::settled;
  }

  [[nodiscard]] Answer interpret(const Url& member, const Exchange& exchange) const {
    if (exchange.failure) {
      return {.failure = exchange.failure, .in_doubt = exchange.sent};
    }
    if (exchange.reply.status != 200) {
      const EtcdRefusal refusal(request_, exchange.reply);
      return {.failure = refusal.error(member, http_->server_certificate(member)),
              .in_doubt = exchange.sent && !refusal.is_certain(),
              .reason = refusal.reason()};
    }
    try {
      const bool is_json = trim(exchange.reply.body).starts_with('{');
      Json body =
          is_json ? parse_json(exchange.reply.body, {"the reply from " + member.text(), ErrorKind::protocol}) : Json();
      // An empty object would read as "no such key". Every real reply has a header.
      if (!dig(body, {"header"}).is_object()) {
        throw unexpected_reply(member, exchange.reply, "", "etcd").adding("The reply is not etcd's JSON.");
      }
      return {.body = std::move(body)};
    } catch (const Error& error) {
      return {.failure = error, .in_doubt = exchange.sent};
    }
  }

  Answer lost() { return {.failure = combined(std::move(failures_)), .in_doubt = in_doubt_, .reason = answer_.reason}; }

  EtcdGateway& gateway_;
  const Request& request_;
  std::string token_;
  HttpPool::Lease http_;
  size_t first_ = gateway_.preferred_;
  /// For each member, the prefix last sent, and how many it has refused.
  std::map<size_t, size_t> prefixes_;
  std::map<size_t, size_t> unrouted_;
  Answer answer_;
  std::vector<Error> failures_;
  bool in_doubt_ = false;
};

void EtcdGateway::find_members() {
  const std::scoped_lock lock(mutex_);
  if (members_.empty()) {
    for (Url& url : etcd_endpoints_of(connection_, deadline_)) {
      members_.emplace_back().url = std::move(url);
    }
  }
}

EtcdGateway::Answer EtcdGateway::call(const Request& request, Copies copies) {
  find_members();
  std::optional<std::string> stale;
  for (bool in_doubt = false;;) {
    const auto login = log_in(stale);
    if (const Error* failure = std::get_if<Error>(&login)) {
      return {.failure = *failure, .in_doubt = in_doubt};
    }
    const auto& token = std::get<std::string>(login);
    Race race(*this, request, token);
    Answer answer = copies == Copies::harmless ? race.at_once() : race.in_turn();
    in_doubt = answer.in_doubt = answer.in_doubt || in_doubt;
    // Tokens expire, and a restart forgets them.
    const bool lapsed =
        answer.failure && !token.empty() &&
        (answer.failure->kind() == ErrorKind::auth || answer.reason == EtcdRefusal::Reason::stale_token);
    if (!lapsed || stale) {
      return answer;
    }
    stale = token;
  }
}

std::variant<std::string, Error> EtcdGateway::log_in(const std::optional<std::string>& stale) {
  const std::scoped_lock lock(mutex_);
  if (token_ && token_ != stale) {
    return *token_;
  }
  token_.reset();
  const Request request{"POST", "/auth/authenticate",
                        to_text({{"name", connection_.username}, {"password", connection_.password}})};
  const Answer answer = Race(*this, request, "").at_once();
  if (answer.failure && answer.reason != EtcdRefusal::Reason::authentication_off) {
    return *answer.failure;
  }
  token_ = text_at(answer.body, {"token"});
  journal_.keep_secret(*token_);
  return *token_;
}

}  // namespace tortie
