#pragma once

#include "write/write_loop.hpp"

namespace tortie {

/// Changes that are all checked before the first is written, and then written in order.
class Batch {
 public:
  enum class Mode { write, check };

  struct Listener {
    std::function<void(const Ref& ref, int attempts, bool may_have_written)> progress;
    std::function<void(const Ref& ref, const Step& step)> done;
  };

  Batch(Datastore& store, Deadline deadline, Journal& journal);

  /// The cluster's minor release, if it is known. It is read once.
  std::optional<int> release();
  /// `current` is the object as just read. Nothing is written yet.
  void add(Change change, std::optional<Stored> current);
  /// Plans every change, and gives all that Calico or the server would refuse. Writes nothing.
  ProblemList check(Mode mode);
  /// Throws one error for all that `check` finds, before any write.
  void run(Mode mode, const Listener& listener);

 private:
  struct Item {
    Change change;
    std::optional<Stored> stored;
    Step planned;
    /// An earlier item writes the same object, so `planned` rests on a forecast and not on `stored`.
    bool follows_another = false;
  };

  Step plan(const Change& change, const std::optional<Stored>& current, ProblemList& problems) const;
  void ask_server(Item& item, Mode mode, ProblemList& problems);
  void check_neighbours(ProblemList& problems);
  /// Warns of the problems that stop nothing, and gives the others.
  [[nodiscard]] ProblemList blocking(const Change& change, const ProblemList& found) const;
  void write(Item& item, const Listener& listener);

  Datastore& store_;
  Deadline deadline_;
  Journal& journal_;
  std::vector<Item> items_;
  std::optional<std::optional<int>> release_;
};

}  // namespace tortie
