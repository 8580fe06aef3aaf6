#include <fmt/format.h>

#include <algorithm>

#include "base/file.hpp"
#include "bgp/bird/briefing.hpp"
#include "doctor/sessions.hpp"
#include "modules/bgp_watch.hpp"

namespace tortie {
namespace {

/// One host's part in a briefing.
class Watch {
 public:
  Watch(Task& task, const bird::Briefing& briefing)
      : task_(task),
        briefing_(briefing),
        node_(briefing.hosts.at(task.text("host")).node),
        terms_(briefing.hosts.at(task.text("host")).terms),
        shortfall_(briefing.unread) {
    if (const std::string& text = task.text("expectation"); !text.empty()) {
      const bird::Roster roster = bird::read_roster(text);
      expectation_ = bird::expect(roster, roster.find(node_));
      if (expectation_.node.empty()) {
        shortfall_ = fmt::format("Node {} doesn't exist.{} Check kube_override_hostname.", quote(node_),
                                 did_you_mean(node_, roster.names()));
      }
    }
  }

  void describe() {
    const std::vector<bird::Daemon> daemons = ask(terms_.timeout);
    if (const auto failure = total_failure(daemons)) {
      throw Error(*failure);
    }
    const bird::Health health = bird::assess(daemons, expectation_, {});
    task_.result.set("sighting", write_sighting(doctor::sighting_of(task_.text("host"), node_, health, shortfall_)));
  }

  void wait() {
    const bird::Turn turn = bird::turn_at(task_.option("now").get<double>(), briefing_, terms_);
    const std::optional<Error> failure = look_for(turn.seconds);
    const bool goes_on = failure && is_transient(failure->kind()) && !turn.is_last;
    task_.result.set("again", goes_on);
    if (!goes_on && !shortfall_.empty()) {
      task_.journal.warn(
          fmt::format("The sessions of {} were not compared with the expected ones: {}", node_, shortfall_));
    }
    if (!failure) {
      for (const topology::Finding& finding : listed_findings()) {
        task_.journal.warn(fmt::format("{}: {}", node_, finding.msg));
      }
      return;
    }
    if (!goes_on && !task_.mode.check) {
      throw Error(*failure);
    }
    task_.result.set("error_kind", name_of(failure->kind()));
    task_.result.set("msg", failure->what());
    // In check mode the tasks that would bring BGP up have not really run.
    if (!goes_on) {
      task_.journal.warn(failure->what());
    }
  }

 private:
  std::vector<bird::Daemon> ask(double patience) { return ask_bird(task_, home_expanded(terms_.socket_dir), patience); }

  [[nodiscard]] topology::Findings listed_findings() const {
    return terms_.max_listed == 0 ? health_.findings
                                  : bird::abridged({.findings = health_.findings}, terms_.max_listed).findings;
  }

  /// Why the demand is still not met after that long.
  std::optional<Error> look_for(double seconds) {
    constexpr double least_patience = 1;
    task_.deadline.extend_to(task_.option("timeout").get<double>() + seconds);
    const Deadline turn = task_.deadline.within(seconds);
    std::optional<Error> failure;
    do {
      const std::vector<bird::Daemon> daemons = ask(std::max(turn.remaining(), least_patience));
      health_ = bird::assess(daemons, expectation_, terms_.demand);
      publish_health(task_, health_, expectation_.node, terms_.max_listed);
      failure = total_failure(daemons);
      if (!failure && !health_.obstacles.empty()) {
        failure = not_ready(health_, node_);
      }
    } while (failure && is_transient(failure->kind()) && turn.sleep(seconds_between_looks));
    return failure;
  }

  Task& task_;
  const bird::Briefing& briefing_;
  const std::string& node_;
  const bird::Briefing::Terms& terms_;
  bird::Expectation expectation_;
  /// Why there is no expectation.
  std::string shortfall_;
  bird::Health health_;
};

void run_role_bgp_info(Task& task) {
  const bird::Briefing briefing = bird::read_briefing(task.text("briefing"), task.text("host"));
  switch (briefing.aim) {
    case bird::Briefing::Aim::answer:
      task.result.set("sighting", "");
      break;
    case bird::Briefing::Aim::describe:
      Watch(task, briefing).describe();
      break;
    case bird::Briefing::Aim::wait:
      Watch(task, briefing).wait();
      break;
  }
}

}  // namespace

Module calico_role_bgp_info_module() {
  std::vector<Returned> returns = health_returns();
  for (Returned& returned : returns) {
    returned.when = "after a wait";
    returned.version_added = "";
  }
  returns.push_back(
      {"again", "bool", "Whether BGP is not ready, and there is time for another round.", "after a wait"});
  returns.push_back({"sighting", "str", "What BIRD says, for the report. Empty without BGP.", "for the doctor"});
  return {
      .name = "calico_role_bgp_info",
      .summary = "Look at one host's BIRD, as calico_role_survey has laid down",
      .description = {"The part of the gate, the doctor and the migrations that runs on every host. It only reads."},
      .audience = Audience::roles,
      .version_added = "1.1.0",
      .reach = Reach::host,
      .options = {{.name = "briefed_by",
                   .description = "The variable that holds a result of calico_role_survey. With it, the action plugin "
                                  "fills in the other options."},
                  {.name = "briefing", .description = "From calico_role_survey."},
                  {.name = "expectation", .description = "From calico_role_survey. Empty counts as unset."},
                  {.name = "host", .description = "This host's name in the inventory."},
                  {.name = "now",
                   .type = Type::number,
                   .description = "The controller's clock, in seconds.",
                   .fallback = "0"}},
      .returns = returns,
      .run = run_role_bgp_info,
  };
}

}  // namespace tortie
