#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "ansible/result.hpp"
#include "datastore/datastore.hpp"
#include "task/common_options.hpp"

namespace tortie {

/// One run of a module: its checked options, its deadline, and the way to its datastore.
class Task {
 public:
  struct Mode {
    bool check = false;
    bool diff = false;
  };

  Task(ModuleOptions options, Mode run_mode, Deadline run_deadline, Result& run_result, Journal& run_journal);

  /// A declared option, coerced to its type. Null when it is unset and has no default.
  [[nodiscard]] const Json& option(std::string_view name) const { return dig(options_, {name}); }
  /// A string option, or "".
  [[nodiscard]] const std::string& text(std::string_view name) const { return text_at(options_, {name}); }
  [[nodiscard]] bool flag(std::string_view name) const { return option(name) == true; }

  /// Resolved on first use, so check your options first. Throws `config` when no source names a datastore.
  const Connection& connection();
  /// With etcd, the Kubernetes API that the `kubeconfig` option names, if it does. It serves to find stale Nodes.
  std::optional<Connection> kubernetes_beside_etcd();
  /// The datastore under the task's deadline. For a shorter one, call open_datastore.
  Datastore& store();

  /// Replaces all of the task's connection options, checked as its own were, and closes the store. `timeout` stays,
  /// and so does `request_timeout` unless it is given.
  void use_connection(Json options);
  /// What those options would connect to. Reads files, connects to nothing, and adopts nothing.
  [[nodiscard]] Connection resolve(Json options) const;

  /// Lets the whole run last `seconds`, if that is longer than it may now and the user gave no `timeout`.
  void allow(double seconds) const;

  const Mode mode;
  const Deadline deadline;
  /// That of store(). It ends with the task's, and can be shortened for a while.
  const Deadline store_deadline = deadline.within(HUGE_VAL);
  Result& result;
  Journal& journal;
  /// As the Invocation has it.
  Json login;

 private:
  [[nodiscard]] Json checked_connection(Json options) const;

  Json options_;
  bool has_timeout_;
  std::optional<Connection> connection_;
  std::unique_ptr<Datastore> store_;
};

}  // namespace tortie
