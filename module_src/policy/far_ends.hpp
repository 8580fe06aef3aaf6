#pragma once

#include <span>

#include "policy/gate.hpp"

namespace tortie::policy {

/// Finds peers whose own policy may let a flow through before the first write. With any other, nothing can be lost.
class FarEnds {
 public:
  FarEnds(Ruleset& rules, Directory& directory);

  /// `traffic` is as the stations see it. With none, every peer counts as open.
  void turn_to(const std::optional<Traffic>& traffic, std::span<const Station> stations);
  /// One that is not the station itself. `peers` must stay in place until the next turn.
  std::optional<Address> open_among(const std::vector<Address>& peers, const Station& station);
  /// For a station on the loopback interface.
  bool is_open_to_itself(const Station& station);

 private:
  /// For each of `standings_`, the first two open peers, as one may be the station.
  using Open = std::vector<std::vector<Address>>;

  const Question& question();
  void sort_stations();
  Open search(const std::vector<Address>& peers);

  Ruleset& rules_;
  Directory& directory_;
  /// Null for an address that several hosts have.
  std::map<Address, const Host*> owners_;
  /// As the peers see it.
  std::optional<Traffic> traffic_;
  std::optional<Question> question_;
  std::span<const Station> stations_;
  /// Stations that the peers' rules can't tell apart have one number, so that the work is not for each pair of hosts.
  std::map<Standing, size_t> standings_;
  std::map<Address, size_t> numbers_;
  std::map<const std::vector<Address>*, Open> open_;
};

}  // namespace tortie::policy
