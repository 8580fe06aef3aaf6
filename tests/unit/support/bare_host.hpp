#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "connection/resolve.hpp"
#include "task/common_options.hpp"

namespace tortie {

/// A fixture: a host with an empty home folder, no calicoctl.cfg, and no variables but HOME and PATH.
class BareHost {
 public:
  /// No message may show it.
  static constexpr const char* secret = "planted-5ecret-0123456789";

  BareHost() : folder((std::filesystem::temp_directory_path() / "tortie-XXXXXX").string()) {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    for (char** variable = environ; *variable != nullptr; ++variable) {
      saved_.emplace_back(*variable);
    }
    set_variables({});
  }
  BareHost(const BareHost&) = delete;
  BareHost& operator=(const BareHost&) = delete;
  ~BareHost() {
    replace_environment(saved_);
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  /// NAME=value, in place of those set before.
  void set_variables(Strings variables) const {
    variables.insert(variables.end(), {"HOME=" + folder, "PATH=/usr/bin:/bin"});
    replace_environment(variables);
  }

  /// Returns the path. The file `calicoctl.cfg` stands for the host's own.
  std::string save(const std::string& name, std::string_view text) const {  // NOLINT(modernize-use-nodiscard)
    const std::filesystem::path path = folder + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path.string();
  }

  /// As a module would, from its unchecked options.
  Connection resolve(const Json& options = Json::object()) {
    return resolve_connection(read_connection_options(options, journal), journal, folder + "/calicoctl.cfg");
  }
  std::string endpoint(const Json& options = Json::object()) { return resolve(options).endpoints.at(0).text(); }

  /// Checks that `action` fails with this kind and all of these words, and without the secret.
  void check_failure(const std::function<void()>& action, ErrorKind kind, const Strings& words) const {
    try {
      action();
      FAIL_CHECK("it was accepted");
    } catch (const Error& error) {
      const std::string message = journal.redact(error.what());
      CAPTURE(message);
      CHECK(name_of(error.kind()) == name_of(kind));
      CHECK_FALSE(contains(message + join(journal.warnings(), " "), secret));
      for (const std::string& word : words) {
        CAPTURE(word);
        CHECK(contains(message, word));
      }
    }
  }
  void check_refused(const Json& options, ErrorKind kind, const Strings& words = {}) {
    check_failure([&] { resolve(options); }, kind, words);
  }

  /// A kubeconfig whose one cluster, user and context are named lab. `cluster` and `user` are YAML in flow style.
  static std::string kubeconfig(const std::string& cluster, const std::string& user = "token: t") {
    return "clusters: [{name: lab, cluster: {" + cluster + "}}]\nusers: [{name: lab, user: {" + user +
           "}}]\ncontexts: [{name: lab, context: {cluster: lab, user: lab}}]\ncurrent-context: lab\n";
  }
  static std::string calicoctl_config(const std::string& spec) {
    return "apiVersion: projectcalico.org/v3\nkind: CalicoAPIConfig\nmetadata:\nspec: {" + spec + "}\n";
  }

  std::string folder;
  Journal journal;

 private:
  static void replace_environment(const Strings& variables) {
    clearenv();
    for (const std::string& variable : variables) {
      const size_t equals = variable.find('=');
      setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 1);
    }
  }

  Strings saved_;
};

}  // namespace tortie
