#pragma once

#include <map>
#include <mutex>

#include "write/batch_item.hpp"

namespace tortie {

enum class BatchMode { write, check };

/// What planning found: the problems that stop a change, and the warnings of those that don't.
struct Objections {
  ProblemList problems;
  Strings warnings;

  void add(const Change& change, const ProblemList& found);
};

/// What `change` would do to `current`. It sends no request.
Step plan_change(const Datastore& store, const Change& change, const std::optional<Stored>& current,
                 Objections& objections);

/// All that a batch does before its first write: it reads, plans, and asks the server where only that can tell.
class BatchCheck {
 public:
  BatchCheck(Datastore& store, DatastoreType type, Deadline deadline, BatchMode mode);

  /// Fills in each item's `stored` and `planned`. The objections are in the items' order.
  Objections run(std::vector<BatchItem>& items);

 private:
  void read(std::vector<BatchItem>& items);
  ProblemList settle_spellings(std::vector<BatchItem>& items);
  void read_namespaces(const std::vector<BatchItem>& items);
  [[nodiscard]] NamespaceState namespace_of(const BatchItem& item) const;
  void check_item(BatchItem& item, const BatchItem* earlier, Objections& objections);
  std::optional<Error> size_refusal(const BatchItem& item);
  void ask_server(BatchItem& item, Objections& objections);
  void check_neighbours(const std::vector<BatchItem>& items, Objections& objections);
  std::optional<int> release();

  Datastore& store_;
  DatastoreType type_;
  Deadline deadline_;
  BatchMode mode_;
  /// Those that an object may be created in.
  std::map<std::string, NamespaceState> namespaces_;
  std::mutex release_mutex_;
  std::optional<std::optional<int>> release_;
};

}  // namespace tortie
