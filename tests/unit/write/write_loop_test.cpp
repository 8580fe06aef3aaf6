#include "write/write_loop.hpp"

#include <doctest/doctest.h>

#include <deque>

namespace tortie {
namespace {

/// One object in memory. Each write meets the next scripted event.
class ScriptedStore final : public Datastore {
 public:
  enum class Event {
    rival_writes_other,
    rival_writes_same,
    request_lost,
    reply_lost,
    reply_lost_then_recreated,
    forbidden
  };

  explicit ScriptedStore(std::deque<Event> script) : script_(std::move(script)) { put({{"ours", false}}); }

  std::optional<Stored> get(const Ref& /*ref*/) override { return object; }
  std::vector<Json> list(const Kind& /*kind*/, const std::string& /*in*/, const ListFilter& /*keep*/) override {
    return {};
  }
  Listing list_stored(const Kind& /*kind*/, const std::string& /*in*/, const ListFilter& /*keep*/) override {
    return {};
  }
  void probe() override {}
  [[nodiscard]] Json certificates() const override { return {}; }
  [[nodiscard]] Stored forecast(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                                Json resource) const override {
    return {resource};
  }
  std::optional<Json> rehearse(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                               const Json& resource) override {
    return resource;
  }
  Written create(const Ref& /*ref*/, const Json& resource) override { return write("", resource); }
  Written replace(const Ref& /*ref*/, const Stored& current, const Json& resource) override {
    return write(current.version, resource);
  }
  Written remove(const Ref& /*ref*/, const Stored& current) override { return write(current.version, std::nullopt); }

  std::optional<Stored> object;
  int applied = 0;

 private:
  void put(const Json& resource) {
    ++revision_;
    object = Stored{resource, {}, std::to_string(revision_), object ? object->identity : std::to_string(revision_)};
  }

  Written write(const std::string& version, const std::optional<Json>& resource) {
    std::optional<Event> event;
    if (!script_.empty()) {
      event = script_.front();
      script_.pop_front();
    }
    if (event == Event::rival_writes_other || event == Event::rival_writes_same) {
      Json rival = object->resource;
      rival[event == Event::rival_writes_same ? "ours" : "theirs"] = true;
      put(rival);
    }
    const Error lost(ErrorKind::connect, "lost");
    if (event == Event::forbidden) {
      return {Written::Status::refused, {}, Error(ErrorKind::forbidden, "no")};
    }
    if (event == Event::request_lost) {
      return {Written::Status::uncertain, {}, lost};
    }
    if (version != (object ? object->version : "")) {
      return {Written::Status::conflict};
    }
    ++applied;
    resource ? put(*resource) : object.reset();
    if (event == Event::reply_lost_then_recreated) {
      put({{"replacement", true}});
    }
    return event ? Written{Written::Status::uncertain, {}, lost} : Written{.resource = resource};
  }

  std::deque<Event> script_;
  int revision_ = 0;
};

using Event = ScriptedStore::Event;

Step set_ours(const std::optional<Stored>& current) {
  Json after = current->resource;
  after["ours"] = true;
  return {after == current->resource ? Action::unchanged : Action::updated, current->resource, after};
}

Step delete_it(const std::optional<Stored>& current) { return {current ? Action::deleted : Action::unchanged}; }

struct LoopRun {
  explicit LoopRun(std::deque<Event> script) : store(std::move(script)) {}

  Step run(const Planner& plan) {
    return converge(
        store, {}, store.object, plan, [&](int /*attempts*/, bool doubt) { may_have_written = doubt; }, Deadline(60));
  }

  ScriptedStore store;
  bool may_have_written = false;
};

}  // namespace

TEST_CASE("a conflict is retried from a fresh read, and the rival's change survives") {
  LoopRun loop({Event::rival_writes_other, Event::rival_writes_other});
  const Step step = loop.run(set_ours);
  CHECK(step.action == Action::updated);
  CHECK(step.attempts == 3);
  CHECK(to_text(loop.store.object->resource) == R"({"ours":true,"theirs":true})");
}

TEST_CASE("a conflict with a writer who made the same change is no change of ours") {
  LoopRun loop({Event::rival_writes_same});
  CHECK(loop.run(set_ours).action == Action::unchanged);
  CHECK_FALSE(loop.may_have_written);
}

TEST_CASE("a lost request or reply ends as one applied change") {
  for (const Event event : {Event::reply_lost, Event::request_lost}) {
    LoopRun loop({event});
    CHECK(loop.run(set_ours).action == Action::updated);
    CHECK(loop.store.applied == 1);
  }
}

TEST_CASE("a delete whose reply was lost spares a replacement of the same name") {
  LoopRun loop({Event::reply_lost_then_recreated});
  CHECK(loop.run(delete_it).action == Action::deleted);
  CHECK(loop.store.object.has_value());
}

TEST_CASE("a refusal leaves doubt only if an earlier write is unresolved") {
  LoopRun certain({Event::forbidden});
  CHECK_THROWS_WITH(certain.run(set_ours), "no");
  CHECK_FALSE(certain.may_have_written);
  LoopRun doubtful({Event::request_lost, Event::forbidden});
  CHECK_THROWS_WITH(doubtful.run(set_ours), "no");
  CHECK(doubtful.may_have_written);
}

}  // namespace tortie
