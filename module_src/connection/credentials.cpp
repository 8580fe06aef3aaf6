#include "connection/credentials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/documents.hpp"
#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "net/process.hpp"

namespace tortie {
namespace {

/// A plugin's complaint says how to log in again, but may hold a secret that we have never seen. Mask what could be
/// one.
std::string plugin_complaint(const ProcessOutput& run, const Journal& journal) {
  Strings words = split(excerpt(journal.redact(run.errors.substr(0, run.errors.find("-----BEGIN"))), 600), ' ');
  for (std::string& word : words) {
    const bool is_address = word.starts_with("https://") && word.find_first_of("?@") == std::string::npos;
    if (word.size() >= 20 && !is_address && word.find_first_of("0123456789") != std::string::npos) {
      word = "********";
    }
  }
  return words.empty() ? "" : " It said: " + join(words, " ");
}

void keep_plugin_secrets(const CredentialPlugin& plugin, Journal& journal) {
  const auto names_a_secret = [](std::string_view name) {
    return std::ranges::any_of(std::array{"secret", "token", "pass", "key"},
                               [&](const char* word) { return contains(lower(name), word); });
  };
  for (const Strings* list : {&plugin.environment, &plugin.command}) {
    for (size_t index = 0; index < list->size(); ++index) {
      const std::string_view item = (*list)[index];
      const size_t equals = item.find('=');
      if (equals != std::string_view::npos && names_a_secret(item.substr(0, equals))) {
        journal.keep_secret(item.substr(equals + 1));
      } else if (item.starts_with("--") && names_a_secret(item) && index + 1 < list->size()) {
        journal.keep_secret((*list)[index + 1]);
      }
    }
  }
}

std::string run_plugin(const CredentialPlugin& plugin, const std::string& name, const Deadline& deadline,
                       Journal& journal) {
  keep_plugin_secrets(plugin, journal);
  journal.doing("running " + name);
  Strings environment = plugin.environment;
  environment.push_back("KUBERNETES_EXEC_INFO=" + to_text(plugin.request));
  ProcessOutput run = run_process(plugin.command, environment, deadline);
  switch (run.end) {
    case ProcessOutput::End::not_started:
      throw Error(ErrorKind::config,
                  fmt::format("cannot run {}: {}. {}", name, std::strerror(run.status),
                              plugin.install_hint.empty() ? "Install it on the host that runs the task."
                                                          : excerpt(plugin.install_hint)));
    case ProcessOutput::End::timed_out:
      throw Error(ErrorKind::timeout,
                  fmt::format("timed out waiting for {}, which was stopped. Run it by hand: it may want a login.{}",
                              name, plugin_complaint(run, journal)));
    case ProcessOutput::End::too_much_output:
      throw Error(ErrorKind::auth, fmt::format("{} printed more than the limit of {} MiB. Run it by hand.", name,
                                               limits::file_bytes / limits::mebibyte));
    case ProcessOutput::End::exited:
      break;
  }
  if (run.status != 0) {
    throw Error(ErrorKind::auth, fmt::format("{} failed with exit status {}. Run it by hand.{}", name, run.status,
                                             plugin_complaint(run, journal)));
  }
  return std::move(run.output);
}

/// An RFC 3339 time, without its fraction of a second.
std::optional<std::time_t> time_in(const std::string& text) {
  std::tm fields{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  std::tm zone{};
  if (rest == nullptr || strptime(rest + std::strspn(rest, ".0123456789"), "%z", &zone) == nullptr) {
    return std::nullopt;
  }
  return timegm(&fields) - zone.tm_gmtoff;
}

}  // namespace

Connection with_plugin_credentials(Connection connection, const Deadline& deadline, Journal& journal) {
  if (!connection.plugin) {
    return connection;
  }
  const std::string name = "the kubeconfig's exec plugin " + quote(connection.plugin->command.front());
  const std::vector<Json> printed = parse_documents(run_plugin(*connection.plugin, name, deadline, journal),
                                                    {"the output of " + name, ErrorKind::auth});
  const Json status = printed.empty() ? Json() : dig(printed.front(), {"status"});
  connection.token = trim(text_at(status, {"token"}));
  connection.token_source = name;
  journal.keep_secret(connection.token);
  if (const std::string& certificate = text_at(status, {"clientCertificateData"}); !certificate.empty()) {
    connection.tls.certificate = Pem{certificate, name};
    connection.tls.key = Pem{text_at(status, {"clientKeyData"}), name};
  } else if (connection.token.empty()) {
    throw Error(ErrorKind::auth,
                name + " printed no ExecCredential with a token or a client certificate. Run it by hand.");
  }
  connection.expiry = time_in(text_at(status, {"expirationTimestamp"}));
  connection.plugin.reset();
  return connection;
}

std::string token_expiry_problem(const Connection& connection) {
  const Strings parts = split(connection.token, '.');
  try {
    const Json claims =
        parse_json(parts.size() == 3 ? from_base64(parts[1]).value_or("") : "", {"the token", ErrorKind::auth});
    const Json& expiry = dig(claims, {"exp"});
    const std::time_t now = std::time(nullptr);
    if (expiry.is_number_integer() && expiry.get<std::time_t>() < now) {
      return fmt::format(
          "The token in {} expired at {}, and the local time is {}. Get a new one; calico-node refreshes the CNI "
          "kubeconfig's only while it runs.",
          connection.token_source, to_timestamp(expiry.get<std::time_t>()), to_timestamp(now));
    }
  } catch (const Error&) {
    // Not a JWT, so it doesn't say when it expires.
    return "";
  }
  return "";
}

}  // namespace tortie
