#include "net/transfer.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/limits.hpp"

namespace tortie {
namespace {

/// What all the transfers of this process hold of their replies.
std::atomic<size_t>& arriving_bytes() {
  static std::atomic<size_t> bytes = 0;
  return bytes;
}

template <typename Value>
Value info_of(CURL* handle, CURLINFO which) {
  Value value{};
  curl_easy_getinfo(handle, which, &value);
  return value;
}

std::string text_info_of(CURL* handle, CURLINFO which) {
  const char* text = info_of<const char*>(handle, which);
  return text == nullptr ? "" : text;
}

}  // namespace

template <typename Value>
void Transfer::set(CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
    throw Error(ErrorKind::internal,
                fmt::format("libcurl refused option {}: {}. Tortie needs a libcurl that is built on OpenSSL.",
                            static_cast<int>(option), curl_easy_strerror(code)));
  }
}

Transfer::Transfer(CURLM* pool, size_t ticket, Url server, std::string dialled_host, Request request,
                   const HttpSettings& settings, TlsPeer* peer, Deadline limit)
    : pool_(pool),
      ticket_(ticket),
      server_(std::move(server)),
      dialled_host_(std::move(dialled_host)),
      request_(std::move(request)),
      peer_(peer),
      limit_(std::move(limit)) {
  set(CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
  // Otherwise giving up waits for the threaded resolver.
  set(CURLOPT_QUICK_EXIT, 1L);
#endif
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_SOCKOPTFUNCTION, on_socket);
  set(CURLOPT_SOCKOPTDATA, this);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_HEADERDATA, this);
  set_route(settings);
  if (peer_ != nullptr) {
    set_tls(settings.tls);
  }
  set_message();
  if (curl_multi_add_handle(pool_, handle_.get()) != CURLM_OK) {
    throw std::bad_alloc();
  }
}

Transfer::~Transfer() {
  curl_multi_remove_handle(pool_, handle_.get());
  arriving_bytes() -= received_;
}

void Transfer::append(List& list, const std::string& line) {
  if (has_control_characters(line)) {
    throw Error(
        ErrorKind::config,
        fmt::format("the value for the {} header has a line break or another control character. Check the credentials.",
                    excerpt(line.substr(0, line.find(':')), 40)));
  }
  curl_slist* longer = curl_slist_append(list.get(), line.c_str());
  if (longer == nullptr) {
    throw std::bad_alloc();
  }
  if (!list) {
    list.reset(longer);
  }
}

void Transfer::set_route(const HttpSettings& settings) {
  Url target = server_;
  // libcurl takes the name to send and to verify from the URL, so put it there and dial the real host.
  if (peer_ != nullptr && !settings.tls.server_name.empty()) {
    target.host = settings.tls.server_name;
    append(headers_, "Host: " + server_.authority());
  }
  if (target.host != dialled_host_) {
    append(redirection_, fmt::format("::{}:", dialled_host_));
    set(CURLOPT_CONNECT_TO, redirection_.get());
  }
  expected_host_ = target.host;
  set(CURLOPT_URL, (target.text() + request_.path).c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  // Empty strings make libcurl ignore the environment.
  set(CURLOPT_PROXY, settings.proxy ? settings.proxy->url.c_str() : "");
  set(CURLOPT_NOPROXY, settings.proxy ? settings.proxy->exceptions.c_str() : "");
  proxy_ = settings.proxy ? settings.proxy->shown : "";
}

void Transfer::set_tls(const TlsSettings& tls) {
  set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  set(CURLOPT_SSL_VERIFYPEER, tls.verify ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, tls.verify ? 2L : 0L);
  // TlsPeer verifies the chain: libcurl needn't load a CA, and no resumed session may skip the check.
  set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  set(CURLOPT_SSL_SESSIONID_CACHE, 0L);
  set(CURLOPT_SSL_CTX_FUNCTION, on_tls);
  set(CURLOPT_SSL_CTX_DATA, this);
}

void Transfer::set_message() {
  set(CURLOPT_USERAGENT, "tortie/" TORTIE_VERSION);
  append(headers_, "Accept: " + request_.accept);
  for (const std::string& header : request_.headers) {
    append(headers_, header);
  }
  if (!request_.body.empty()) {
    append(headers_, "Content-Type: application/json");
    append(headers_, "Expect:");
    set(CURLOPT_POST, 1L);
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    if (request_.writes) {
      // Handing over the body ourselves tells us whether it left, and lets us refuse a second copy.
      set(CURLOPT_READFUNCTION, on_upload);
      set(CURLOPT_READDATA, this);
      set(CURLOPT_SEEKFUNCTION, on_rewind);
      set(CURLOPT_SEEKDATA, this);
    } else {
      set(CURLOPT_POSTFIELDS, request_.body.c_str());
    }
  }
  set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
  set(CURLOPT_HTTPHEADER, headers_.get());
}

size_t Transfer::on_body(char* data, size_t size, size_t count, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  transfer.received_ += size * count;
  const bool crowded = (arriving_bytes() += size * count) > limits::arriving_bytes;
  try {
    if (transfer.received_ <= (crowded ? limits::single_object_bytes : limits::reply_bytes)) {
      transfer.body_.append(data, size * count);
      return size * count;
    }
  } catch (const std::bad_alloc&) {
    transfer.body_.clear();
  }
  transfer.too_large_ = true;
  return 0;
}

size_t Transfer::on_header(char* data, size_t size, size_t count, void* self) noexcept {
  Strings& warnings = static_cast<Transfer*>(self)->warnings_;
  constexpr std::string_view name = "warning:";
  const std::string_view line(data, size * count);
  try {
    if (warnings.size() < limits::reply_warnings && lower(line.substr(0, name.size())) == name) {
      warnings.emplace_back(trim(line.substr(name.size())));
    }
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return line.size();
}

size_t Transfer::on_upload(char* buffer, size_t size, size_t count, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  const size_t copied = transfer.request_.body.copy(buffer, size * count, transfer.uploaded_);
  transfer.uploaded_ += copied;
  return copied;
}

int Transfer::on_rewind(void* self, curl_off_t /*offset*/, int /*origin*/) noexcept {
  return static_cast<Transfer*>(self)->sent() ? CURL_SEEKFUNC_FAIL : CURL_SEEKFUNC_OK;
}

int Transfer::on_socket(void* self, curl_socket_t /*socket*/, curlsocktype /*purpose*/) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  transfer.dialled_ = true;
  return transfer.sent() ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
}

CURLcode Transfer::on_tls(CURL* /*handle*/, void* context, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  transfer.began_tls_ = true;
  return transfer.peer_->attach(static_cast<SSL_CTX*>(context)) ? CURLE_OK : CURLE_SSL_CERTPROBLEM;
}

Exchange Transfer::finish(CURLcode code) {
  Exchange exchange{.ticket = ticket_, .sent = sent()};
  if (code != CURLE_OK) {
    exchange.failure = explain(code);
    return exchange;
  }
  if (peer_ != nullptr) {
    peer_->fatal_alert = nullptr;
  }
  exchange.reply = {
      .status = info_of<long>(handle_.get(), CURLINFO_RESPONSE_CODE),
      .body = std::move(body_),
      .content_type = text_info_of(handle_.get(), CURLINFO_CONTENT_TYPE),
      .location = text_info_of(handle_.get(), CURLINFO_REDIRECT_URL),
      .retry_after = std::max(0.0, static_cast<double>(info_of<curl_off_t>(handle_.get(), CURLINFO_RETRY_AFTER))),
      .warnings = std::move(warnings_)};
  return exchange;
}

std::string Transfer::where() const {
  return proxy_.empty() ? server_.text() : fmt::format("{} (through the proxy {})", server_.text(), proxy_);
}

Error Transfer::explain(CURLcode code) const {
  const std::string detail = excerpt(detail_.front() == '\0' ? curl_easy_strerror(code) : detail_.data());
  if (too_large_) {
    return Error::too_large(
        {ErrorKind::protocol,
         fmt::format(
             "the reply from {} is larger than the limit of {} MiB, or of {} MiB with those that came at the same "
             "time. Check that this address is the datastore.",
             where(), limits::reply_bytes / limits::mebibyte, limits::arriving_bytes / limits::mebibyte)});
  }
  if (code == CURLE_OPERATION_TIMEDOUT) {
    return explain_timeout();
  }
  if (const long refusal = info_of<long>(handle_.get(), CURLINFO_HTTP_CONNECTCODE); refusal >= 300) {
    const ErrorKind kind = refusal == 407 ? ErrorKind::auth : (refusal >= 500 ? ErrorKind::connect : ErrorKind::config);
    return {kind, fmt::format("the proxy {} answered HTTP {} when asked for {}. Check the proxy setting.", proxy_,
                              refusal, server_.text())};
  }
  if (auto error = explain_tls(code)) {
    return *error;
  }
  if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY) {
    return {ErrorKind::dns, fmt::format("cannot resolve the name of {} ({}). Check the name, and this host's resolver.",
                                        where(), detail)};
  }
  if (code == CURLE_COULDNT_CONNECT && !sent()) {
    const int cause = static_cast<int>(info_of<long>(handle_.get(), CURLINFO_OS_ERRNO));
    return {ErrorKind::connect,
            fmt::format("cannot connect to {} ({}). Check the address, and that the {} is running.", where(),
                        cause == 0 ? detail : lower(std::strerror(cause)), proxy_.empty() ? "server" : "proxy")};
  }
  if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_WEIRD_SERVER_REPLY || code == CURLE_OUT_OF_MEMORY ||
      code == CURLE_BAD_CONTENT_ENCODING) {
    return {ErrorKind::protocol,
            fmt::format("{} did not answer in HTTP ({}). Check the address and the port.", where(), detail)};
  }
  return {ErrorKind::connect, fmt::format("the connection to {} was lost before the whole reply came{}. Check the "
                                          "server and whatever stands in front of it.",
                                          where(), sent() ? "" : " (" + detail + ")")};
}

Error Transfer::explain_timeout() const {
  const auto timed_out = [&](std::string_view stage, std::string_view advice) {
    return Error(ErrorKind::timeout,
                 fmt::format("timed out after {:.1f} s: {} {}. {}", limit_.elapsed(), where(), stage, advice));
  };
  if (info_of<long>(handle_.get(), CURLINFO_RESPONSE_CODE) > 0) {
    return timed_out(fmt::format("sends its reply too slowly ({} bytes so far)", body_.size()),
                     "Check the server and the network, or raise request_timeout.");
  }
  if (began_tls_ && info_of<curl_off_t>(handle_.get(), CURLINFO_APPCONNECT_TIME_T) == 0) {
    return timed_out("accepted the connection but did not answer the TLS handshake",
                     "The server is hung or still starting, or this is another service's port.");
  }
  if (info_of<long>(handle_.get(), CURLINFO_REQUEST_SIZE) > 0) {
    return timed_out("took the request but did not answer", "The server is hung or overloaded: check its log.");
  }
  const bool is_address =
      server_.host.starts_with('[') || server_.host.find_first_not_of("0123456789.") == std::string::npos;
  if (!dialled_ && !is_address) {
    return {ErrorKind::dns,
            fmt::format("cannot resolve the name of {}: no answer from DNS in {:.1f} s. Check this host's resolver.",
                        where(), limit_.elapsed())};
  }
  return timed_out("did not answer the connection attempt", "Check the address, the route to it and any firewall.");
}

std::optional<Error> Transfer::explain_tls(CURLcode code) const {
  if (peer_ == nullptr) {
    return std::nullopt;
  }
  const std::string_view detail = detail_.data();
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    return peer_->untrusted(where(), expected_host_);
  }
  if (code == CURLE_SSL_CERTPROBLEM) {
    return Error(ErrorKind::tls, fmt::format("OpenSSL won't use {}: its key or signature is too weak. Reissue it.",
                                             peer_->identity->client_label()));
  }
  if (contains(detail, "wrong version number") || contains(detail, "packet length too long")) {
    return Error(
        ErrorKind::tls,
        fmt::format("{} does not speak TLS. Check the port, or use http:// if the server really has no TLS.", where()));
  }
  // In TLS 1.3 a server refuses a client after the handshake, so the alert comes with the first read.
  if (const size_t alert = detail.find("alert "); alert != std::string_view::npos) {
    return peer_->refused_us(where(), "TLS " + excerpt(detail.substr(alert, detail.find(',', alert) - alert)));
  }
  // If the server hung up before our request left, libcurl reports only that.
  if (began_tls_ && peer_->fatal_alert != nullptr) {
    return peer_->refused_us(where(), fmt::format("TLS alert {}", peer_->fatal_alert));
  }
  if (code == CURLE_SSL_CONNECT_ERROR && contains(detail, "SSL routines") && !contains(detail, "unexpected eof")) {
    return Error(ErrorKind::tls, fmt::format("the TLS handshake with {} failed ({}). Check the server's TLS settings.",
                                             where(), excerpt(detail)));
  }
  return std::nullopt;
}

}  // namespace tortie
