#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/deadline.hpp"
#include "base/journal.hpp"
#include "calico/kinds/kinds.hpp"
#include "calico/values/version.hpp"
#include "connection/connection.hpp"
#include "datastore/kubernetes_core.hpp"

namespace tortie {

/// An object as it was read.
struct Stored {
  /// In projectcalico.org/v3 form, without defaults.
  Json resource;
  /// What the datastore holds, where that differs. Writes edit it, so that nothing unknown is lost.
  Json raw;
  std::string version;
  /// Differs between an object and a later one of the same name.
  std::string identity;
  /// Its etcd key, or its name in Kubernetes. A policy's or an IPAM object's doesn't follow from its name.
  std::string key;
};

/// An object that is there, but can't be decoded.
struct Unreadable {
  Ref ref;
  Error cause;
  /// As much of its spec as can be told, such as the CIDR in an IPAM block's key.
  Json spec;
};

/// One consistent list, which leaves nothing out in silence.
struct Listing {
  std::vector<Stored> objects;
  /// Whatever the filter would have said of them. They count as in use.
  std::vector<Unreadable> unreadable;
};

/// The answer to one conditional write.
struct Written {
  enum class Status {
    applied,
    /// Not applied: the object is no longer what was read.
    conflict,
    /// Not applied, for another reason.
    refused,
    /// Sent, and we can't tell what became of it.
    uncertain,
  };
  Status status = Status::applied;
  /// The object as stored by an applied create or replace.
  std::optional<Json> resource;
  /// Why it is refused or uncertain.
  std::optional<Error> cause;
};

/// What is known of a namespace before an object is created in it.
enum class NamespaceState {
  usable,
  missing,
  /// We may not read it, or it is being deleted. A dry run can tell.
  in_doubt,
};

/// Sees each listed resource once its page has arrived, may trim it, and says whether to keep it.
using ListFilter = std::function<bool(Json& resource)>;

/// Calico's datastore. Reads are retried until the deadline. Only the write loop may repeat a write.
/// Any number of threads may use one at once.
class Datastore {
 public:
  virtual ~Datastore() = default;

  /// Nothing only when the datastore itself says that there is no such object, or no CRD for its kind.
  virtual std::optional<Stored> get(const Ref& ref) = 0;
  /// One consistent list of v3 resources, without defaults. An empty namespace means all. What can't be decoded is left
  /// out with a warning, as Calico ignores it: so never decide from this that something is unused.
  virtual std::vector<Json> list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) = 0;
  /// The same list, with each object as `get` gives it, so that it can be written. That costs more for Nodes.
  virtual Listing list_stored(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) = 0;
  /// One attempt at a real read. Throws when it fails.
  virtual void probe() = 0;
  /// The certificates in use so far: {role, source, subject, not_before, not_after, days_left}.
  [[nodiscard]] virtual Json certificates() const = 0;
  /// Whether it is Kubernetes with Calico's projectcalico.org/v3 CRDs. Known after the first read.
  [[nodiscard]] virtual bool is_native() const { return false; }
  /// Null for etcd.
  virtual KubernetesCore* core() { return nullptr; }

  /// What a read would show after writing `resource`, as far as that is known without asking.
  [[nodiscard]] virtual Stored forecast(const Ref& ref, const std::optional<Stored>& current, Json resource) const = 0;
  /// The resource as it would be stored, from a dry run on the server, which may default, prune or refuse. Retried like
  /// a read. Nothing when the object has changed meanwhile. Throws `not_found` when the kind has no CRD.
  virtual std::optional<Json> rehearse(const Ref& ref, const std::optional<Stored>& current, const Json& resource) = 0;
  /// The `rejected` that writing `resource` would meet for its size, if any. Stores nothing, and costs no request for
  /// an object of ordinary size.
  virtual std::optional<Error> size_refusal(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                                            const Json& /*resource*/) {
    return std::nullopt;
  }

  /// To etcd a namespace is only a part of a key.
  virtual NamespaceState namespace_state(const std::string& /*name*/) { return NamespaceState::usable; }

  virtual Written create(const Ref& ref, const Json& resource) = 0;
  virtual Written replace(const Ref& ref, const Stored& current, const Json& resource) = 0;
  virtual Written remove(const Ref& ref, const Stored& current) = 0;

  std::vector<Json> list_all(const Kind& kind) { return list(kind, "", nullptr); }
  /// One text field of every object of a kind, without keeping the objects.
  Strings list_texts(const Kind& kind, JsonPath field);
  /// The CIDRs of all IPAM blocks, damaged ones too.
  Strings ipam_blocks();
  /// The version in ClusterInformation. Nothing before calico-node has first run, or when we may not read it.
  std::optional<Version> read_version();
  /// The same, read only once.
  std::optional<Version> version();

 private:
  std::mutex version_mutex_;
  std::optional<std::optional<Version>> version_;
};

/// Connects on first use. Nothing that it does outlasts `deadline`.
std::unique_ptr<Datastore> open_datastore(const Connection& connection, const Deadline& deadline, Journal& journal);

}  // namespace tortie
