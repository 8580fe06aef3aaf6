#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>

#include "net/http.hpp"

namespace tortie {

/// One request in libcurl's hands, and the explanation of its failure. Private to HttpClient.
class Transfer {
 public:
  /// `peer` is null for plain HTTP. `dialled_host` is the name to resolve.
  /// The transfer is under way from here until it is destroyed.
  Transfer(CURLM* pool, size_t ticket, Url server, std::string dialled_host, Request request,
           const HttpSettings& settings, TlsPeer* peer, Deadline limit);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  [[nodiscard]] bool is(const CURL* handle) const { return handle == handle_.get(); }
  [[nodiscard]] size_t ticket() const { return ticket_; }
  [[nodiscard]] const std::string& dialled_host() const { return dialled_host_; }
  [[nodiscard]] const Url& server() const { return server_; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Deadline& limit() const { return limit_; }
  [[nodiscard]] bool sent() const { return uploaded_ > 0; }

  Exchange finish(CURLcode code);

 private:
  template <typename Value>
  void set(CURLoption option, Value value);
  void set_route(const HttpSettings& settings);
  void set_tls(const TlsSettings& tls);
  void set_message();

  [[nodiscard]] std::string where() const;
  [[nodiscard]] Error explain(CURLcode code) const;
  [[nodiscard]] Error explain_timeout() const;
  [[nodiscard]] std::optional<Error> explain_tls(CURLcode code) const;

  static size_t on_body(char* data, size_t size, size_t count, void* self) noexcept;
  static size_t on_header(char* data, size_t size, size_t count, void* self) noexcept;
  static size_t on_upload(char* buffer, size_t size, size_t count, void* self) noexcept;
  static int on_rewind(void* self, curl_off_t offset, int origin) noexcept;
  static int on_socket(void* self, curl_socket_t socket, curlsocktype purpose) noexcept;
  static CURLcode on_tls(CURL* handle, void* context, void* self) noexcept;

  using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;
  static void append(List& list, const std::string& line);

  CURLM* pool_;
  size_t ticket_;
  Url server_;
  std::string dialled_host_;
  Request request_;
  TlsPeer* peer_;
  Deadline limit_;
  std::string proxy_;
  std::string expected_host_;

  std::string body_;
  Strings warnings_;
  size_t uploaded_ = 0;
  size_t received_ = 0;
  bool too_large_ = false;
  bool dialled_ = false;
  bool began_tls_ = false;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  List headers_{nullptr, curl_slist_free_all};
  List redirection_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace tortie
