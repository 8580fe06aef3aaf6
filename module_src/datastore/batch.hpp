#pragma once

#include <map>

#include "datastore/write_loop.hpp"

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

  /// `current` is the object as just read. Nothing is written yet.
  void add(Change change, std::optional<Stored> current);
  /// Throws one `invalid_argument` for all that Calico would refuse, before any write.
  void run(Mode mode, const Listener& listener);

 private:
  struct Item {
    Change change;
    std::optional<Stored> current;
    Step planned;
    /// An earlier item writes the same object, so `current` is only a forecast.
    bool follows_another = false;
  };

  Step plan(const Change& change, const std::optional<Stored>& current, Strings& problems) const;
  void check_new_pools();

  Datastore& store_;
  Deadline deadline_;
  Journal& journal_;
  std::vector<Item> items_;
  /// The last item for each object, by its label.
  std::map<std::string, size_t> latest_;
  Strings problems_;
};

}  // namespace tortie
