#pragma once

#include "policy/interfaces.hpp"
#include "policy/ruling.hpp"

namespace tortie::policy {

/// How a peer's address fares with the rules, for the first packet and the reply. Peers with equal ones fare alike.
using Standing = std::array<std::vector<const Odds*>, 2>;

/// One kind of traffic, to be judged for any number of hosts and peers.
class Question {
 public:
  Question(Ruleset& ruleset, Directory& addresses, const Traffic& asked);

  /// The address that stands for a peer in the first packet.
  [[nodiscard]] Address in_packet(const Address& peer) const;
  [[nodiscard]] Standing standing_of(const Address& peer) const;

  Ruleset& rules;
  Directory& directory;
  const Traffic traffic;
  const Packet request;
  const Packet reply;
};

/// The rules that such traffic meets on one host, in the order of Felix's iptables dataplane.
class Gate {
 public:
  Gate(const Question& question, const Station& station);

  Ruling judge(const Standing& peer);

 private:
  /// A rule that fits all but the peer's address.
  struct Test {
    Odds odds;
    size_t remote;
    RuleAction action;
    Doubt doubt;
    Decider by;
  };
  /// Tests up to the next place that Pass leads to: a tier, a profile, or some of Felix's own.
  struct Stretch {
    Times when;
    std::vector<Test> tests;
    /// What becomes of the packets that reach its end. With none, they go on.
    std::vector<Ending> last_words;
    /// Felix marks a packet for Pass, and only a tier of normal policy clears the mark.
    bool clears_mark = false;
    /// A profile's Pass rule takes an old mark for its own match.
    bool is_skipped_if_marked = false;
  };
  using Course = std::vector<Stretch>;
  /// One packet's way past one endpoint.
  struct Way {
    Course untracked;
    /// It ends every packet.
    Course tracked;
  };
  struct Passage {
    Claim claim;
    Course failsafes;
    /// The first packet's and the reply's. Built when the failsafe ports leave something to decide.
    std::optional<std::array<Way, 2>> ways;
  };

  void add_tests(const Packet& packet, const Chain& chain, const Times& when, Decider by, Stretch& stretch) const;
  void add_chain(const Packet& packet, const TimedChain& timed, const Endpoint* endpoint, Course& course) const;
  Times add_tiers(const Packet& packet, const Endpoint& endpoint, Stage stage, const Times& when, Course& course) const;
  void add_profile(const Packet& packet, const Chain& profile, const Endpoint& endpoint, Course& course) const;
  void add_profiles(const Packet& packet, const Endpoint& endpoint, Course& course) const;
  [[nodiscard]] Way way_of(const Packet& packet, const Endpoint* endpoint) const;

  /// Gives the moments at which the packet comes out at the other end.
  static Times walk(const Course& course, Times open, const std::vector<const Odds*>& peer, Ruling& ruling);
  void judge_reply(const Way& way, const Ending& request, bool is_tracked, const Standing& peer, Ruling& ruling) const;
  /// When the host's connection to itself, untracked at this end, is tracked at the other and so can't work.
  [[nodiscard]] Times tracked_at_other_end(const Passage& passage, const Times& when) const;

  const Question& question_;
  const Station station_;
  const Host& host_;
  Place& place_;
  const Chain& tunnels_;
  const Times drops_invalid_;
  const Times uses_nftables_;
  std::vector<Passage> passages_;
};

}  // namespace tortie::policy
