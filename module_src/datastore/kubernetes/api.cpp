#include "datastore/kubernetes/api.hpp"

#include <fmt/format.h>

#include "base/encoding.hpp"
#include "connection/credentials.hpp"
#include "datastore/kubernetes/protobuf.hpp"
#include "datastore/string_maps.hpp"

namespace tortie {
namespace {

constexpr std::string_view api_server = "a Kubernetes API server";

bool is_protobuf(const Reply& reply) { return reply.content_type.starts_with(kubernetes_protobuf); }

Json decode_body(const Reply& reply, const Origin& origin, KeepMember keep = nullptr) {
  return is_protobuf(reply) ? from_kubernetes_protobuf(reply.body, origin) : parse_json(reply.body, origin, keep);
}

/// The text of `299 - "TEXT"`, the only form that the API server sends. Its escapes are among JSON's.
std::string warning_in(const std::string& header) {
  constexpr std::string_view start = "299 - ";
  return header.starts_with(start) ? text_at(parse_annotation(header.substr(start.size())).value_or(Json()), {}) : "";
}

}  // namespace

KubernetesApi::KubernetesApi(Connection connection, Deadline deadline, Journal& journal)
    : connection_(std::move(connection)), deadline_(std::move(deadline)), journal_(journal) {}

KubernetesApi::Session::Session(Connection resolved, const Deadline& deadline, Journal& journal)
    : connection(std::move(resolved)),
      headers(connection.impersonation),
      http({connection.tls, connection.proxy, connection.request_timeout}, deadline, journal) {
  if (const Url& url = connection.endpoints.front(); url.scheme == "http") {
    // As kubectl does: `kubectl proxy` needs none, and anywhere else they would travel in the clear.
    if (!connection.token.empty() || !connection.password.empty()) {
      journal.warn(fmt::format("{} is plain HTTP, so the credentials were not sent.", url.text()));
    }
  } else if (!connection.token.empty()) {
    headers.push_back("Authorization: Bearer " + connection.token);
  } else if (!connection.username.empty()) {
    headers.push_back("Authorization: Basic " + to_base64(connection.username + ":" + connection.password));
  }
}

std::shared_ptr<KubernetesApi::Session> KubernetesApi::session(const Session* refused) {
  const std::scoped_lock lock(mutex_);
  const auto expired = [](const std::optional<std::time_t>& expiry) { return expiry && *expiry <= std::time(nullptr); };
  if (!session_ || session_.get() == refused || expired(session_->connection.expiry)) {
    session_ =
        std::make_shared<Session>(with_plugin_credentials(connection_, deadline_, journal_), deadline_, journal_);
  }
  return session_;
}

Json KubernetesApi::certificates() const {
  const std::scoped_lock lock(mutex_);
  return session_ ? session_->http.certificates() : Json::array();
}

Exchange KubernetesApi::send_with(Session& session, Request& request) {
  request.headers = session.headers;
  Exchange exchange = session.http.lease()->send(server(), request);
  if (exchange.failure || exchange.reply.status >= 500) {
    was_down_ = true;
  }
  for (const std::string& header : exchange.reply.warnings) {
    if (const std::string text = warning_in(header); !text.empty()) {
      journal_.warn("The API server warns: " + excerpt(journal_.redact(text), 800));
    }
  }
  return exchange;
}

Exchange KubernetesApi::send(Request request) {
  const std::shared_ptr<Session> first = session();
  Exchange exchange = send_with(*first, request);
  // Nothing was done with a request that got a 401, so even a write may go again.
  return exchange.reply.status == 401 && connection_.plugin ? send_with(*session(first.get()), request)
                                                            : std::move(exchange);
}

bool KubernetesApi::is_too_large(const Reply& reply) {
  // The API server passes on etcd's refusal, or its gRPC client's, as a 500 with only their words.
  const std::string words = text_at(status_in(reply), {"message"});
  return reply.status == 413 || contains(words, "etcdserver: request is too large") ||
         contains(words, "trying to send message larger than max");
}

Reply KubernetesApi::ask(const Request& request) {
  Exchange exchange = send(request);
  if (exchange.failure) {
    throw Error(*exchange.failure);
  }
  const long status = exchange.reply.status;
  if (status / 100 != 2 && status != 404 && status != 409 && status != 410) {
    throw refusal(exchange.reply);
  }
  return std::move(exchange.reply);
}

Error KubernetesApi::refusal(const Reply& reply) {
  const Json status = status_in(reply);
  const std::string words = excerpt(journal_.redact(text_at(status, {"message"})), 800);
  if (is_too_large(reply)) {
    return {ErrorKind::rejected, fmt::format("{} answered HTTP {}: {}. The object is too large to store. Split it.",
                                             server().text(), reply.status, words)};
  }
  if (status.is_null() || reply.status < 400 || reply.status == 408 || reply.status == 429 || reply.status >= 500) {
    return unexpected_reply(server(), reply, words, api_server);
  }
  if ((reply.status == 401 || reply.status == 403) && is_still_starting()) {
    return {ErrorKind::unavailable, fmt::format("{} is not ready yet, and answered HTTP {}: {}. Check its log.",
                                                server().text(), reply.status, words)};
  }
  if (reply.status == 401) {
    return unauthorized(words);
  }
  if (reply.status == 403) {
    return {ErrorKind::forbidden,
            fmt::format("{} answered HTTP 403: {}. {}", server().text(), words,
                        contains(words, "system:anonymous")
                            ? "No client certificate or token was sent: check the kubeconfig's user."
                            : "Grant that right, or use a control plane host's admin kubeconfig.")};
  }
  return {ErrorKind::rejected, fmt::format("{} refused it with HTTP {}: {}", server().text(), reply.status, words)};
}

Error KubernetesApi::unauthorized(const std::string& words) const {
  const std::string refused = fmt::format("{} answered HTTP 401: {}", server().text(), words);
  const std::scoped_lock lock(mutex_);
  const Connection& used = session_->connection;
  const TlsIdentity* identity = session_->http.identity();
  if (const std::string expiry = token_expiry_problem(used); !expiry.empty()) {
    return {ErrorKind::auth, fmt::format("{}. {}", refused, expiry)};
  }
  if (identity != nullptr && identity->client()) {
    return identity->client_date_error()
        .value_or(Error(ErrorKind::auth, fmt::format("it does not accept {}, issued by {}. Use credentials from this "
                                                     "cluster, not ones left by an earlier install.",
                                                     identity->client_label(), identity->client()->issuer)))
        .about(refused);
  }
  if (!used.token.empty()) {
    return {ErrorKind::auth, fmt::format("{}. It does not accept the token in {}: get one from this cluster.", refused,
                                         used.token_source)};
  }
  return {ErrorKind::auth,
          refused + ". No client certificate or token was sent: set kubeconfig, api_key or client_cert."};
}

/// Just after a restart the server refuses everyone until it has loaded its roles and service accounts.
bool KubernetesApi::is_still_starting() {
  if (!was_down_) {
    return false;
  }
  const Exchange ready = session()->http.lease()->send(server(), {.method = "GET", .path = "/readyz"});
  // It may have become ready since it refused us, so the first refusal after an outage is never final.
  was_down_ = ready.reply.status >= 500;
  return true;
}

Json KubernetesApi::object_in(const Reply& reply, KeepMember keep) const {
  if (!is_protobuf(reply) && !trim(reply.body).starts_with('{')) {
    throw unexpected_reply(server(), reply, "", api_server).adding("The reply is not a JSON object.");
  }
  Json object = decode_body(reply, {"the reply from " + server().text(), ErrorKind::protocol}, keep);
  if (text_at(object, {"kind"}).empty()) {
    throw unexpected_reply(server(), reply, "JSON without a kind", api_server);
  }
  journal_.answered(server().text());
  return object;
}

Json KubernetesApi::status_in(const Reply& reply) {
  try {
    Json status = decode_body(reply, {"a Status", ErrorKind::protocol});
    return text_at(status, {"kind"}) == "Status" ? status : Json();
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace tortie
