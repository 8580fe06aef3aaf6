#include "datastore/etcd/errors.hpp"

#include <fmt/format.h>

#include "datastore/string_maps.hpp"

namespace tortie {
namespace {

namespace grpc_code {
constexpr int64_t permission_denied = 7;
constexpr int64_t resource_exhausted = 8;
constexpr int64_t unauthenticated = 16;
}  // namespace grpc_code

}  // namespace

EtcdRefusal::EtcdRefusal(const Request& request, const Reply& reply) : request_(request), reply_(reply) {
  const Json body = parse_annotation(reply.body).value_or(Json());
  if (const Json& code = dig(body, {"code"}); code.is_number_integer()) {
    code_ = code.get<int64_t>();
    words_ = body.contains("message") ? text_at(body, {"message"}) : text_at(body, {"error"});
  } else if (contains(reply.body, "CommonName")) {
    words_ = excerpt(reply.body);
  }
}

EtcdRefusal::Reason EtcdRefusal::reason() const {
  if (says("authentication is not enabled")) {
    return Reason::authentication_off;
  }
  if (says("revision of auth store")) {
    return Reason::stale_token;
  }
  if (says("has been compacted") || says("is a future revision")) {
    return Reason::snapshot_gone;
  }
  // gRPC has the same words for a reply that is too large, but a write's reply is small.
  if (says("request is too large") || (request_.writes && says("message larger than max"))) {
    return Reason::request_too_large;
  }
  return Reason::other;
}

bool EtcdRefusal::is_unrouted() const { return reply_.status == 404 && !says("etcdserver"); }

bool EtcdRefusal::is_certain() const {
  return (reply_.status < 500 && reply_.status != 408) || says("etcdserver: no leader") ||
         says("not supported for learner");
}

Error EtcdRefusal::error(const Url& member, const std::optional<Certificate>& certificate) const {
  const auto explained = [&](ErrorKind kind, std::string_view advice) {
    return Error(kind,
                 fmt::format("{} answered HTTP {}: {}. {}", member.text(), reply_.status, excerpt(words_), advice));
  };
  if (is_unrouted()) {
    return {ErrorKind::unsupported,
            fmt::format(
                "{} answered HTTP 404 for /v3, /v3beta and /v3alpha: etcd's JSON gateway is off, or this is not etcd. "
                "Set enable-grpc-gateway: true in etcd's configuration, or check the address.",
                member.text())};
  }
  if (says("CommonName")) {
    return explained(ErrorKind::auth,
                     "With etcd's authentication on, its JSON gateway refuses a client certificate that has a CN. "
                     "Use one without a CN, with etcd_username and etcd_password.");
  }
  if (says("user name is empty") || says("user name is not provided")) {
    return explained(ErrorKind::auth,
                     "etcd's authentication is on, and its JSON gateway takes no user from a certificate's CN. Set "
                     "etcd_username and etcd_password.");
  }
  if (says("authentication failed") || code_ == grpc_code::unauthenticated) {
    return explained(ErrorKind::auth, "Check etcd_username and etcd_password.");
  }
  if (code_ == grpc_code::permission_denied) {
    return explained(ErrorKind::forbidden,
                     "Set etcd_username and etcd_password to a user with readwrite on the prefix /calico/. "
                     "The JSON gateway takes no user from a certificate's CN, and etcd 3.2's takes none at all.");
  }
  if (reason() == Reason::request_too_large) {
    return explained(
        ErrorKind::rejected,
        "The object is larger than etcd's limit, --max-request-bytes, which is 1.5 MiB by default. Split it.");
  }
  if (says("not supported for learner")) {
    return explained(ErrorKind::unavailable, "This member is a learner. Promote it, or list a voting member too.");
  }
  if (says("received message larger than max")) {
    return Error::too_large(
        explained(ErrorKind::protocol, "The JSON gateway of etcd 3.4 and older passes at most 4 MiB."));
  }
  if (says("database space exceeded")) {
    return explained(ErrorKind::rejected, "Compact and defragment etcd, then run `etcdctl alarm disarm`.");
  }
  if (says("no leader") || says("request timed out") || says("leader changed")) {
    return explained(ErrorKind::unavailable,
                     "The etcd cluster has no quorum, or is electing a leader. Bring a majority of its members up.");
  }
  if (reply_.status >= 500 && code_ >= 0 && !says("etcdserver") && certificate && !certificate->allows_client_use) {
    return explained(
        ErrorKind::unavailable,
        fmt::format("The JSON gateway dials etcd with the server certificate {}, which lacks the clientAuth usage. "
                    "Reissue it with both serverAuth and clientAuth.",
                    certificate->subject));
  }
  if (code_ >= 0 && code_ != grpc_code::resource_exhausted && (reply_.status == 400 || reply_.status == 412)) {
    return explained(ErrorKind::rejected, "Check etcd's log.");
  }
  return unexpected_reply(member, reply_, words_, "etcd");
}

}  // namespace tortie
