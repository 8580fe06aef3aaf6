#include "datastore/batch.hpp"

#include <algorithm>
#include <utility>

#include "calico/problems.hpp"
#include "calico/resource.hpp"

namespace tortie {

Batch::Batch(Datastore& store, Deadline deadline, Journal& journal)
    : store_(store), deadline_(std::move(deadline)), journal_(journal) {}

Step Batch::plan(const Change& change, const std::optional<Stored>& current, Strings& problems) const {
  const Kind& kind = *change.ref.kind;
  const std::optional<Json> before = current ? std::optional(current->resource) : std::nullopt;
  if (change.state == State::absent) {
    return {current ? Action::deleted : Action::unchanged, before, std::nullopt};
  }
  if (!current && change.state == State::patched) {
    return {Action::skipped};
  }
  if (!current && kind.name == "Node") {
    throw Error(ErrorKind::not_found,
                "it was deleted while we were changing it. Check that the node is still in the cluster.");
  }
  const Json desired = apply_change(change, before);
  Strings found = problems_with(change, desired, before);
  if (!found.empty()) {
    problems.insert(problems.end(), found.begin(), found.end());
    return {Action::unchanged, before, before};
  }
  Json after = store_.forecast(change.ref, current, desired).resource;
  if (before && comparable(kind, *before) == comparable(kind, after)) {
    return {Action::unchanged, before, before};
  }
  return {current ? Action::updated : Action::created, before, std::move(after)};
}

void Batch::add(Change change, std::optional<Stored> current) {
  Item item{std::move(change), std::move(current)};
  const auto [latest, is_first] = latest_.try_emplace(item.change.ref.label(), items_.size());
  if (!is_first) {
    const Item& earlier = items_[std::exchange(latest->second, items_.size())];
    item.follows_another = true;
    item.current = earlier.planned.after
                       ? std::optional(store_.forecast(item.change.ref, earlier.current, *earlier.planned.after))
                       : std::nullopt;
  }
  item.planned = plan(item.change, item.current, problems_);
  items_.push_back(std::move(item));
}

void Batch::check_new_pools() {
  const auto is_new_pool = [](const Item& item) {
    return item.planned.action == Action::created && item.change.ref.kind->name == "IPPool";
  };
  if (std::ranges::none_of(items_, is_new_pool)) {
    return;
  }
  std::vector<Json> pools = store_.list_all(kind_named("IPPool"));
  const Strings blocks = store_.ipam_blocks();
  for (const Item& item : items_) {
    if (is_new_pool(item)) {
      const Strings found = problems_with_new_pool(*item.planned.after, pools, blocks);
      problems_.insert(problems_.end(), found.begin(), found.end());
      pools.push_back(*item.planned.after);
    }
  }
}

void Batch::run(Mode mode, const Listener& listener) {
  check_new_pools();
  if (!problems_.empty()) {
    throw refusal(problems_);
  }
  for (Item& item : items_) {
    const Ref& ref = item.change.ref;
    const Planner replan = [&](const std::optional<Stored>& current) {
      Strings problems;
      Step step = plan(item.change, current, problems);
      if (!problems.empty()) {
        throw refusal(problems);
      }
      return step;
    };
    try {
      if (mode == Mode::write && (is_write(item.planned.action) || item.follows_another)) {
        const Progress progress = [&](int attempts, bool may_have_written) {
          listener.progress(ref, attempts, may_have_written);
        };
        item.planned = converge(store_, ref, item.follows_another ? store_.get(ref) : std::move(item.current), replan,
                                progress, deadline_);
      }
    } catch (const Error& error) {
      throw error.kind() == ErrorKind::invalid_argument ? error : error.about(ref.label());
    }
    if (item.planned.action == Action::skipped) {
      journal_.warn(ref.label() + " does not exist, so it was not patched.");
    }
    listener.done(ref, item.planned);
  }
}

}  // namespace tortie
