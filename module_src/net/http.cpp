#include "net/http.hpp"

#include <fmt/format.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cmath>

#include "net/search_list.hpp"
#include "net/transfer.hpp"

namespace tortie {
namespace {

Error tls_port_error(const Url& server) {
  return {ErrorKind::tls, fmt::format("{} is a TLS port, but was addressed with http://. Use https://{}.",
                                      server.text(), server.authority())};
}

}  // namespace

void start_network() {
  // A host's openssl.cnf may ask for providers that a static executable can't load.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    throw Error(ErrorKind::internal, "libcurl could not start.");
  }
}

std::string network_versions() { return curl_version(); }

const TlsIdentity& HttpContext::load_identity() {
  const std::scoped_lock lock(mutex_);
  return identity_ ? *identity_ : identity_.emplace(settings.tls);
}

const TlsIdentity* HttpContext::identity() const {
  const std::scoped_lock lock(mutex_);
  return identity_ ? &*identity_ : nullptr;
}

HttpClient::HttpClient(std::shared_ptr<HttpContext> context, Deadline deadline, Journal& journal)
    : context_(std::move(context)),
      deadline_(std::move(deadline)),
      journal_(journal),
      pool_(curl_multi_init(), curl_multi_cleanup) {}

HttpClient::~HttpClient() = default;

Exchange HttpClient::send(const Url& server, const Request& request) {
  start(0, server, request);
  return *next();
}

void HttpClient::start(size_t ticket, const Url& server, const Request& request) {
  launch(ticket, server, request, deadline_.within(context_->settings.request_timeout));
}

void HttpClient::launch(size_t ticket, const Url& server, const Request& request, Deadline limit) {
  TlsPeer* peer = nullptr;
  if (server.scheme == "https") {
    peer = &peers_[server.text()];
    peer->identity = &context_->load_identity();
  }
  journal_.doing("waiting for " + server.text());
  const auto absolute = absolute_names_.find(server.host);
  transfers_.emplace_back(pool_.get(), ticket, server,
                          absolute == absolute_names_.end() ? server.host : absolute->second, request,
                          context_->settings, peer, std::move(limit));
}

/// Begins a transfer whose host didn't resolve again, with the next name of the search list.
bool HttpClient::try_next_name(std::list<Transfer>::iterator transfer) {
  const std::string& host = transfer->server().host;
  const Strings names = search_names(host);
  const auto tried = std::ranges::find(names, transfer->dialled_host());
  const auto untried = tried == names.end() ? names.begin() : std::next(tried);
  if (untried == names.end() || transfer->sent()) {
    absolute_names_.erase(host);
    return false;
  }
  absolute_names_[host] = *untried;
  launch(transfer->ticket(), transfer->server(), transfer->request(), transfer->limit());
  // The list stays in the order in which the transfers run out of time.
  transfers_.splice(transfer, transfers_, std::prev(transfers_.end()));
  transfers_.erase(transfer);
  return true;
}

std::optional<Exchange> HttpClient::next(std::optional<double> seconds) {
  const Deadline patience(seconds.value_or(HUGE_VAL));
  while (busy()) {
    if (auto exchange = collect()) {
      return exchange;
    }
    if (patience.expired()) {
      break;
    }
    // The oldest transfer is the first to run out of time.
    curl_multi_poll(pool_.get(), nullptr, 0,
                    std::min(patience.poll_milliseconds(), transfers_.front().limit().poll_milliseconds()), nullptr);
  }
  return std::nullopt;
}

std::optional<Exchange> HttpClient::collect() {
  int count = 0;
  // Nothing more may be sent once the deadline has passed, or a signal has asked us to stop.
  if (!deadline_.expired()) {
    curl_multi_perform(pool_.get(), &count);
  }
  if (const CURLMsg* done = curl_multi_info_read(pool_.get(), &count)) {
    const CURLcode code = done->data.result;
    const auto transfer =
        std::ranges::find_if(transfers_, [&](const Transfer& each) { return each.is(done->easy_handle); });
    if (code != CURLE_COULDNT_RESOLVE_HOST || !try_next_name(transfer)) {
      return conclude(transfer, code);
    }
  }
  if (transfers_.front().limit().expired()) {
    return conclude(transfers_.begin(), CURLE_OPERATION_TIMEDOUT);
  }
  return std::nullopt;
}

Exchange HttpClient::conclude(std::list<Transfer>::iterator transfer, int code) {
  Exchange exchange = transfer->finish(static_cast<CURLcode>(code));
  if (code == CURLE_OK) {
    context_->slowest_reply = std::max(context_->slowest_reply.load(), transfer->limit().elapsed());
  } else if (auto cut_short = code == CURLE_OPERATION_TIMEDOUT ? out_of_time(*transfer) : std::nullopt) {
    exchange.failure = std::move(cut_short);
  }
  const Url server = transfer->server();
  Json entry = {{"method", transfer->request().method},
                {"url", server.text() + transfer->request().path},
                {"seconds", std::round(transfer->limit().elapsed() * 1e4) / 1e4}};
  transfers_.erase(transfer);

  // A TLS port answers plain HTTP with a 400, an alert or a closed connection, depending on the server.
  const bool puzzling = code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR || code == CURLE_UNSUPPORTED_PROTOCOL ||
                        code == CURLE_WEIRD_SERVER_REPLY;
  if (server.scheme == "http" &&
      ((exchange.reply.status == 400 && contains(exchange.reply.body, "HTTPS")) || (puzzling && speaks_tls(server)))) {
    exchange.failure = tls_port_error(server);
  }
  if (exchange.failure) {
    entry["error"] = exchange.failure->what();
  } else {
    entry["status"] = exchange.reply.status;
  }
  journal_.trace(std::move(entry));
  return exchange;
}

/// Nothing when the server was silent for so long that it is the better explanation.
std::optional<Error> HttpClient::out_of_time(const Transfer& transfer) const {
  const std::optional<double> timeout = deadline_.spent_timeout();
  const double slowest = context_->slowest_reply;
  const double waited = transfer.limit().elapsed();
  if ((!timeout && !deadline_.cancelled()) || waited > (slowest > 0 ? std::max(1.0, 2 * slowest) : 0.25)) {
    return std::nullopt;
  }
  if (!timeout) {
    return Error(ErrorKind::timeout,
                 fmt::format("interrupted {:.2f} s into a request to {}.", waited, transfer.server().text()));
  }
  return Error::out_of_time(
      {ErrorKind::timeout, fmt::format("the timeout of {:g} s ran out, {:.2f} s into a request to {}. Raise timeout.",
                                       *timeout, waited, transfer.server().text())});
}

bool HttpClient::speaks_tls(const Url& server) {
  // Anonymous, and only to see whether a certificate comes back.
  const HttpSettings anonymous{.tls = {.verify = false}, .proxy = context_->settings.proxy, .request_timeout = 1};
  HttpClient probe(std::make_shared<HttpContext>(anonymous), deadline_, journal_);
  const Url secure{"https", server.host, server.port.empty() ? "80" : server.port, ""};
  probe.send(secure, {.method = "GET", .path = "/version"});
  return probe.server_certificate(secure).has_value();
}

bool HttpClient::busy() const { return !transfers_.empty(); }

bool HttpClient::abandon() {
  const bool sent = std::ranges::any_of(transfers_, &Transfer::sent);
  for (const Transfer& transfer : transfers_) {
    journal_.trace({{"method", transfer.request().method},
                    {"url", transfer.server().text() + transfer.request().path},
                    {"seconds", std::round(transfer.limit().elapsed() * 1e4) / 1e4},
                    {"error", "abandoned: another endpoint answered first"}});
  }
  transfers_.clear();
  return sent;
}

std::optional<Certificate> HttpClient::server_certificate(const Url& server) const {
  const auto found = peers_.find(server.text());
  return found == peers_.end() ? std::nullopt : found->second.certificate;
}

Json HttpClient::certificates() const {
  Json all = Json::array();
  for (const auto& [endpoint, peer] : peers_) {
    if (peer.certificate) {
      all.push_back(peer.certificate->report("server", endpoint));
    }
  }
  return all;
}

Error unexpected_reply(const Url& server, const Reply& reply, std::string_view words, std::string_view expected) {
  const std::string answered = fmt::format("{} answered HTTP {}", server.text(), reply.status);
  if (reply.status >= 300 && reply.status < 400) {
    // Show only the host: a login page's query can hold a token.
    std::string target = reply.location.substr(0, reply.location.find_first_of("/?#", reply.location.find("//") + 2));
    if (contains(target, "@")) {
      target.erase(0, target.rfind('@') + 1);
    }
    return {ErrorKind::protocol, fmt::format("{}, a redirect to {}. Redirects are not followed, so that credentials "
                                             "stay here. Use the address of {} itself.",
                                             answered, quote(target), expected)};
  }
  const bool is_page = contains(lower(reply.content_type), "html") || trim(reply.body).starts_with('<');
  // Only the datastore's own words are passed on. A stranger's page may echo our request.
  std::string said = is_page ? " with an HTML page, not JSON" : "";
  if (!words.empty()) {
    said = ": " + excerpt(words);
  }
  if (reply.status == 429 || reply.status == 408 || reply.status >= 500) {
    const std::string wait =
        reply.retry_after > 0 ? fmt::format(" It asks us to wait {:.0f} s.", reply.retry_after) : "";
    return {
        ErrorKind::unavailable,
        fmt::format("{}{}.{} It is overloaded or unhealthy: check its log, or raise timeout.", answered, said, wait),
        reply.retry_after};
  }
  if (reply.status == 401 || reply.status == 403) {
    return {reply.status == 401 ? ErrorKind::auth : ErrorKind::forbidden,
            fmt::format("{}{}. Check the credentials.", answered, said)};
  }
  return {
      ErrorKind::protocol,
      fmt::format("{}{}, which is not what {} sends. Check the address, and any proxy or load balancer in front of it.",
                  answered, said, expected)};
}

}  // namespace tortie
