#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "datastore/datastore.hpp"

namespace tortie {

/// A datastore in memory, with versions, conflicts, namespaces, faults on demand and a log of calls. Safe to use from
/// many threads. It stores what it is given: no defaults, no pruning.
///
///   MemoryDatastore store(Json::parse(R"([{"kind": "Node", "metadata": {"name": "a"}}])"));
///   store.fail("BGPPeer", {ErrorKind::forbidden, "no"});
///   ...
///   CHECK(store.writes() == Strings{"replace Node a"});
class MemoryDatastore : public Datastore {
 public:
  /// Which calls a fault meets.
  enum class On {
    anything,
    reads,
    /// The write is refused.
    writes,
    /// The write is not applied, and its answer is `uncertain`.
    lost_requests,
    /// The write is applied, and its answer is `uncertain`.
    lost_replies,
  };
  static constexpr int always = -1;

  MemoryDatastore() = default;
  /// From one resource or a list of them.
  explicit MemoryDatastore(const Json& resources) { put(resources); }

  /// Stores one resource or a list of them, as another writer would: unconditionally, and not in the log.
  void put(const Json& resources) {
    const std::scoped_lock lock(mutex_);
    for (const Json& resource : resources.is_array() ? resources : Json::array({resources})) {
      store({&kind_named(text_at(resource, {"kind"})), text_at(resource, {"metadata", "name"}),
             text_at(resource, {"metadata", "namespace"})},
            resource);
    }
  }
  /// Deletes as another writer would.
  void erase(std::string_view kind, const std::string& name, const std::string& in_namespace = "") {
    const std::scoped_lock lock(mutex_);
    objects_.erase(key_of({&kind_named(kind), name, in_namespace}));
  }
  /// The resource, or null. Not in the log.
  [[nodiscard]] Json peek(std::string_view kind, const std::string& name, const std::string& in_namespace = "") const {
    const std::scoped_lock lock(mutex_);
    const std::optional<Stored> found = find({&kind_named(kind), name, in_namespace});
    return found ? found->resource : Json();
  }
  /// Moves with every change, and only then.
  [[nodiscard]] int revision() const {
    const std::scoped_lock lock(mutex_);
    return revision_;
  }

  /// Makes the next `times` calls about a kind fail. An empty kind means every kind, and `probe`.
  void fail(std::string_view kind, const Error& error, On on = On::anything, int times = always) {
    const std::scoped_lock lock(mutex_);
    faults_.push_back({kind.empty() ? nullptr : &kind_named(kind), error, on, times});
  }
  /// Runs before each write, with no lock held: the place for a rival's `put`. Set it before any thread starts.
  std::function<void(const Ref&)> before_write;
  /// The labels, such as "BGPPeer a", of the objects that can't be decoded. Set it before any thread starts.
  std::set<std::string> damaged;
  /// In bytes of JSON, for `size_refusal`.
  size_t largest_object = SIZE_MAX;

  /// Every call so far: "get Node a", "list BGPPeer", "list NetworkSet web", "create NetworkSet web/x", "probe".
  [[nodiscard]] Strings calls() const {
    const std::scoped_lock lock(mutex_);
    return calls_;
  }
  /// The calls of create, replace and remove, applied or not.
  [[nodiscard]] Strings writes() const {
    const std::scoped_lock lock(mutex_);
    return writes_;
  }

  std::optional<Stored> get(const Ref& ref) override {
    const std::scoped_lock lock(mutex_);
    begin_read("get " + ref.label(), ref.kind);
    if (damaged.contains(ref.label())) {
      throw undecodable();
    }
    return find(ref);
  }

  std::vector<Json> list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override {
    std::vector<Json> kept;
    for (Stored& each : list_stored(kind, in_namespace, keep).objects) {
      kept.push_back(std::move(each.resource));
    }
    return kept;
  }

  Listing list_stored(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override {
    Listing listing;
    for (Stored& each : snapshot(kind, in_namespace)) {
      const Ref ref{&kind, each.key, text_at(each.resource, {"metadata", "namespace"})};
      if (damaged.contains(ref.label())) {
        listing.unreadable.push_back({ref, undecodable(), dig(each.resource, {"spec"})});
      } else if (!keep || keep(each.resource)) {
        listing.objects.push_back(std::move(each));
      }
    }
    return listing;
  }

  std::optional<Error> size_refusal(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                                    const Json& resource) override {
    if (to_text(resource).size() <= largest_object) {
      return std::nullopt;
    }
    return Error(ErrorKind::rejected, "it is too large for this datastore.");
  }

  void probe() override {
    const std::scoped_lock lock(mutex_);
    begin_read("probe", nullptr);
  }

  [[nodiscard]] Json certificates() const override { return Json::array(); }

  [[nodiscard]] Stored forecast(const Ref& /*ref*/, const std::optional<Stored>& current,
                                Json resource) const override {
    Stored expected = current.value_or(Stored{});
    expected.resource = std::move(resource);
    return expected;
  }

  std::optional<Json> rehearse(const Ref& ref, const std::optional<Stored>& current, const Json& resource) override {
    const std::scoped_lock lock(mutex_);
    begin_read("rehearse " + ref.label(), ref.kind);
    if (version_of(ref) != (current ? current->version : "")) {
      return std::nullopt;
    }
    return std::make_optional(resource);
  }

  Written create(const Ref& ref, const Json& resource) override { return write("create", ref, "", &resource); }
  Written replace(const Ref& ref, const Stored& current, const Json& resource) override {
    return write("replace", ref, current.version, &resource);
  }
  Written remove(const Ref& ref, const Stored& current) override {
    return write("remove", ref, current.version, nullptr);
  }

 private:
  /// Kind, namespace and name.
  using Key = std::tuple<std::string_view, std::string, std::string>;
  struct Fault {
    const Kind* kind;
    Error error;
    On on;
    int times;
  };

  static Error undecodable() { return {ErrorKind::protocol, "it cannot be decoded."}; }

  static Key key_of(const Ref& ref) { return {ref.kind->name, ref.kind->namespaced ? ref.in_namespace : "", ref.name}; }

  [[nodiscard]] std::optional<Stored> find(const Ref& ref) const {
    const auto found = objects_.find(key_of(ref));
    return found == objects_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::string version_of(const Ref& ref) const { return find(ref).value_or(Stored{}).version; }

  const Json& store(const Ref& ref, const Json& resource) {
    Stored& stored = objects_[key_of(ref)];
    stored.version = std::to_string(++revision_);
    if (stored.identity.empty()) {
      stored.identity = stored.version;
    }
    stored.key = ref.name;
    stored.resource = resource;
    stored.resource.emplace("apiVersion", calico_api_version);
    return stored.resource;
  }

  std::optional<Fault> meet_fault(const Kind* kind, std::initializer_list<On> among) {
    for (Fault& fault : faults_) {
      if (fault.times != 0 && (fault.kind == nullptr || fault.kind == kind) &&
          std::ranges::find(among, fault.on) != among.end()) {
        fault.times -= fault.times > 0 ? 1 : 0;
        return fault;
      }
    }
    return std::nullopt;
  }

  void begin_read(std::string call, const Kind* kind) {
    calls_.push_back(std::move(call));
    if (const auto fault = meet_fault(kind, {On::anything, On::reads})) {
      throw Error(fault->error);
    }
  }

  std::vector<Stored> snapshot(const Kind& kind, const std::string& in_namespace) {
    const std::scoped_lock lock(mutex_);
    begin_read("list " + std::string(kind.name) + (in_namespace.empty() ? "" : " " + in_namespace), &kind);
    std::vector<Stored> found;
    for (const auto& [key, stored] : objects_) {
      if (std::get<0>(key) == kind.name &&
          (!kind.namespaced || in_namespace.empty() || std::get<1>(key) == in_namespace)) {
        found.push_back(stored);
      }
    }
    return found;
  }

  /// Deletes when there is no `resource`.
  Written write(const std::string& verb, const Ref& ref, const std::string& version, const Json* resource) {
    if (before_write) {
      before_write(ref);
    }
    const std::scoped_lock lock(mutex_);
    calls_.push_back(verb + " " + ref.label());
    writes_.push_back(calls_.back());
    const auto fault = meet_fault(ref.kind, {On::anything, On::writes, On::lost_requests, On::lost_replies});
    if (fault && fault->on != On::lost_replies) {
      return {fault->on == On::lost_requests ? Written::Status::uncertain : Written::Status::refused, {}, fault->error};
    }
    Written written;
    if (version != version_of(ref)) {
      written.status = Written::Status::conflict;
    } else if (resource != nullptr) {
      written.resource = store(ref, *resource);
    } else {
      objects_.erase(key_of(ref));
      ++revision_;
    }
    return fault ? Written{Written::Status::uncertain, {}, fault->error} : written;
  }

  mutable std::mutex mutex_;
  std::map<Key, Stored> objects_;
  std::vector<Fault> faults_;
  Strings calls_;
  Strings writes_;
  int revision_ = 0;
};

}  // namespace tortie
