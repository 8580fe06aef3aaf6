#include "datastore/kubernetes/api.hpp"

#include <fmt/format.h>

#include "base/encoding.hpp"
#include "connection/credentials.hpp"
#include "datastore/kubernetes/protobuf.hpp"

namespace tortie {
namespace {

constexpr std::string_view api_server = "a Kubernetes API server";

bool is_protobuf(const Reply& reply) { return reply.content_type.starts_with(kubernetes_protobuf); }

Json decode_body(const Reply& reply, const Origin& origin, KeepMember keep = nullptr) {
  return is_protobuf(reply) ? from_kubernetes_protobuf(reply.body, origin) : parse_json(reply.body, origin, keep);
}

}  // namespace

KubernetesApi::KubernetesApi(Connection connection, Deadline deadline, Journal& journal)
    : connection_(std::move(connection)), deadline_(std::move(deadline)), journal_(journal) {}

void KubernetesApi::open() {
  connection_ = with_plugin_credentials(connection_, deadline_, journal_);
  headers_ = connection_.impersonation;
  if (server().scheme == "http") {
    // As kubectl does: `kubectl proxy` needs none, and anywhere else they would travel in the clear.
    if (!connection_.token.empty() || !connection_.password.empty()) {
      journal_.warn(fmt::format("{} is plain HTTP, so the credentials were not sent.", server().text()));
    }
  } else if (!connection_.token.empty()) {
    headers_.push_back("Authorization: Bearer " + connection_.token);
  } else if (!connection_.username.empty()) {
    headers_.push_back("Authorization: Basic " + to_base64(connection_.username + ":" + connection_.password));
  }
  http_.emplace(HttpSettings{connection_.tls, connection_.proxy, connection_.request_timeout}, deadline_, journal_);
}

Exchange KubernetesApi::send(Request request) {
  if (!http_) {
    open();
  }
  request.headers = headers_;
  Exchange exchange = http_->send(server(), request);
  was_down_ = was_down_ || exchange.failure || exchange.reply.status >= 500;
  return exchange;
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
  const TlsIdentity* identity = http_->identity();
  if (const std::string expiry = token_expiry_problem(connection_); !expiry.empty()) {
    return {ErrorKind::auth, fmt::format("{}. {}", refused, expiry)};
  }
  if (identity != nullptr && identity->client()) {
    return identity->client_date_error()
        .value_or(Error(ErrorKind::auth, fmt::format("it does not accept {}, issued by {}. Use credentials from this "
                                                     "cluster, not ones left by an earlier install.",
                                                     identity->client_label(), identity->client()->issuer)))
        .about(refused);
  }
  if (!connection_.token.empty()) {
    return {ErrorKind::auth, fmt::format("{}. It does not accept the token in {}: get one from this cluster.", refused,
                                         connection_.token_source)};
  }
  return {ErrorKind::auth,
          refused + ". No client certificate or token was sent: set kubeconfig, api_key or client_cert."};
}

/// Just after a restart the server refuses everyone until it has loaded its roles and service accounts.
bool KubernetesApi::is_still_starting() {
  if (!was_down_) {
    return false;
  }
  const Exchange ready = http_->send(server(), {.method = "GET", .path = "/readyz"});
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
