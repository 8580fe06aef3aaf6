#include <algorithm>

#include "ansible/parcel.hpp"
#include "doctor/examination.hpp"
#include "inventory/briefings.hpp"
#include "inventory/migration_rules.hpp"
#include "inventory/readers.hpp"
#include "modules/bgp_resources.hpp"
#include "modules/guarding.hpp"
#include "modules/role_task.hpp"

namespace tortie {
namespace {

constexpr std::string_view no_way_in =
    "No control plane host can be reached. With calico_connection, the controller reads the datastore itself.";

/// One attempt at a job, on a host that may turn out to be the wrong one for it.
class Surveyor {
 public:
  explicit Surveyor(Task& task)
      : task_(task), role_(task), inventory_(role_.inventory), passed_over_(task.option("passed_over")) {}

  void plan_round(bird::Briefing briefing, double longest_read) {
    if (briefing.hosts.empty()) {
      if (std::string reason = explain_idle_gate(inventory_); !reason.empty()) {
        task_.journal.warn(std::move(reason));
      } else {
        task_.result.set("skipped", true);
      }
      finish();
      return;
    }
    const auto access = connect(readers_of(inventory_));
    if (access == Access::later) {
      return;
    }
    const auto now = [&] { return task_.option("now").get<double>() + task_.deadline.elapsed(); };
    briefing.started = task_.option("started").get<double>();
    std::string expectation;
    if (access == Access::connected) {
      try {
        const topology::Survey survey(read_resources(seconds_to_read(briefing, now(), longest_read)));
        expectation = bird::write_roster(bird::roster_of(survey));
      } catch (const Error& error) {
        unread_ = error.what();
      }
    }
    briefing.unread = task_.journal.redact(unread_);
    start_round(briefing, now(), task_.option("round").get<double>(), task_.mode.check);
    brief(briefing, expectation);
  }

  void examine() {
    bird::Briefing briefing = brief_doctor(inventory_);
    const double seconds = inventory_.value("doctor_timeout").seconds();
    const auto access = connect(readers_of(inventory_), inventory_.connection_given);
    if (access == Access::later) {
      return;
    }
    const auto patient = access == Access::connected ? probe(seconds) : std::nullopt;
    const doctor::Examination found =
        patient ? doctor::examine(inventory_, *patient, task_.journal)
                : doctor::unexamined(inventory_, access == Access::nobody ? std::string(no_way_in) : unread_);
    std::string expectation;
    try {
      expectation = found.roster ? bird::write_roster(*found.roster) : "";
    } catch (const Error& error) {
      briefing.unread = error.what();
    }
    Json report = to_json(found.report);
    for (Json& section : report["sections"]) {
      for (Json& entry : section["entries"]) {
        entry[1] = task_.journal.redact(entry[1].get<std::string>());
      }
    }
    task_.result.set("examination", as_parcel({{"report", std::move(report)},
                                               {"has_bgp", found.has_bgp ? Json(*found.has_bgp) : Json()},
                                               {"passed_over", passed_over_}}));
    briefing.aim = found.has_bgp == true ? bird::Briefing::Aim::describe : bird::Briefing::Aim::answer;
    brief(briefing, expectation);
  }

  void report() {
    const Json found = open_parcel(task_.text("examination"), "examination");
    const Json& has_bgp = dig(found, {"has_bgp"});
    doctor::Report report = doctor::report_from(dig(found, {"report"}));
    report.time = task_.option("now").get<int64_t>();
    std::optional<std::unique_ptr<topology::Topology>> topology;
    doctor::add_hosts(report, inventory_,
                      {has_bgp.is_null() ? std::nullopt : std::make_optional(has_bgp == true),
                       task_.option("collected"), dig(found, {"passed_over"})},
                      [&] { return (topology ? *topology : topology.emplace(topology_if_readable())).get(); });
    task_.result.set("report", doctor::sections_of(report));
    task_.result.set("display", doctor::text_of(report));
    task_.result.set("verdict", report.verdict());
    task_.result.set("fatal", doctor::is_fatal(inventory_, report));
    if (const std::string file = inventory_.value("doctor_markdown").text(); !file.empty()) {
      task_.result.set("markdown", {{"file", file}, {"text", doctor::markdown_of(report)}});
    }
    finish();
  }

  void choose_writer() {
    const auto access = connect(migration_writers(inventory_));
    if (access == Access::nobody) {
      throw Error(ErrorKind::connect, unread_);
    }
    // The plan meets any fault of the credentials again, and reports it.
    if (access != Access::later) {
      finish();
    }
  }

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }

 private:
  enum class Access {
    connected,
    /// The result says what has to happen before another attempt.
    later,
    nobody,
    no_credentials,
  };

  /// `or_here` lets this host read when none of the readers works.
  Access connect(const Strings& readers, bool or_here = false) {
    const auto reader = next_reader(inventory_, readers, passed_over_);
    if (!reader && !or_here) {
      unread_ = explain_no_reader(passed_over_);
      return Access::nobody;
    }
    if (reader && *reader != inventory_.runs_on) {
      task_.result.set("instead", *reader);
      task_.result.set("outcome", "instead");
      return Access::later;
    }
    try {
      if (!role_.use_own_credentials()) {
        task_.result.set("outcome", "ask");
        return Access::later;
      }
      look_for_stale_nodes(task_, stale_node_kubeconfig(inventory_));
    } catch (const Error& error) {
      unread_ = error.what();
      return Access::no_credentials;
    }
    return Access::connected;
  }

  /// A deadline for one read, which leaves the task its time for the rest.
  [[nodiscard]] Deadline grant(double seconds) const {
    task_.deadline.extend_to(task_.deadline.elapsed() + seconds + task_.option("timeout").get<double>());
    return task_.deadline.within(seconds);
  }

  topology::Resources read_resources(double seconds) {
    const Deadline deadline = grant(seconds);
    return read_bgp_resources(task_, *open_datastore(task_.connection(), deadline, task_.journal), deadline);
  }

  /// The report does without it, and has the reason already.
  std::unique_ptr<topology::Topology> topology_if_readable() {
    try {
      if (role_.use_own_credentials()) {
        return std::make_unique<topology::Topology>(read_resources(inventory_.value("doctor_timeout").seconds()));
      }
    } catch (const Error& error) {
      unread_ = error.what();
    }
    return nullptr;
  }

  std::optional<doctor::Patient> probe(double seconds) {
    try {
      return doctor::Patient{
          .type = task_.connection().type,
          .located = role_.located,
          .readiness = wait_for_endpoints(task_.connection(), Quorum::all, grant(seconds), task_.journal),
          .with_store =
              [this, seconds](const auto& read) {
                read(*open_datastore(task_.connection(), grant(seconds), task_.journal));
              },
          .read_resources = [this, seconds] { return read_resources(seconds); },
          .open_kubernetes = [this] { return open_kubernetes_beside(task_); },
          .deadline = task_.deadline};
    } catch (const Error& error) {
      unread_ = error.what();
      return std::nullopt;
    }
  }

  void brief(const bird::Briefing& briefing, const std::string& expectation) {
    Strings left_out;
    std::ranges::copy_if(inventory_.batch(), std::back_inserter(left_out),
                         [&](const std::string& host) { return !briefing.hosts.contains(host); });
    task_.result.set("briefing", bird::write_briefing(briefing));
    task_.result.set("expectation", expectation);
    task_.result.set("left_out", left_out);
    finish();
  }

  void finish() { task_.result.set("outcome", "done"); }

  Task& task_;
  RoleTask role_;
  const Inventory& inventory_;
  const Json& passed_over_;
  /// Why the cluster was not read.
  std::string unread_;
};

void run_role_survey(Task& task) {
  // A migration's check can't pass without the expected sessions, so it waits longer for them.
  constexpr double gate_read_seconds = 10;
  constexpr double migration_read_seconds = 60;
  task.result.set("outcome", "refused");
  Surveyor surveyor(task);
  const std::string& job = task.text("job");
  if (job == "gate") {
    surveyor.plan_round(brief_gate(surveyor.inventory()), gate_read_seconds);
  } else if (job == "migration") {
    surveyor.plan_round(brief_migration(surveyor.inventory()), migration_read_seconds);
  } else if (job == "writer") {
    surveyor.choose_writer();
  } else if (job == "examine") {
    surveyor.examine();
  } else {
    surveyor.report();
  }
}

}  // namespace

Module calico_role_survey_module() {
  return for_roles({
      .name = "calico_role_survey",
      .summary = "Read the inventory and the cluster once, for all the hosts of a play",
      .description = {"The part of the gate, the doctor and the migrations that runs on the first host that answers. "
                      "It only reads, and needs batch_settings."},
      .options =
          {{.name = "job",
            .description = "gate and migration plan one round of waiting for BGP. writer finds the host for a "
                           "migration's writes. examine and report are the doctor's first and last steps. "
                           "writer and examine need whole_inventory.",
            .required = true,
            .choices = {"gate", "migration", "writer", "examine", "report"}},
           {.name = "passed_over",
            .type = Type::dict,
            .description = "The results of the hosts on which this job could not be run.",
            .fallback = "{}"},
           {.name = "now", .type = Type::number, .description = "The controller's clock, in seconds.", .fallback = "0"},
           {.name = "started",
            .type = Type::number,
            .description = "When the wait began, on that clock.",
            .fallback = "0"},
           {.name = "round", .type = Type::number, .description = "The seconds of the first round.", .fallback = "10"},
           {.name = "examination", .description = "For report: what examine returned."},
           {.name = "collect",
            .description = "For report: the variable in which each host has its result of calico_role_bgp_info."},
           {.name = "collected",
            .type = Type::dict,
            .description = "Those results, by host. The action plugin gathers them."}},
      .returns = {{"outcome", "str", "done, refused, or the name of the return to act on: ask or instead.", "always"},
                  {"instead", "str", "The host to run the job on. Nothing was done.", "on the wrong host"},
                  {"briefing", "str", "For calico_role_bgp_info.", "from gate, migration and examine"},
                  {"expectation", "str", "For calico_role_bgp_info.", "with briefing"},
                  {"left_out", "list", "The hosts of the batch that are not to be looked at.", "with briefing"},
                  {"examination", "str", "For the job report.", "from examine"},
                  {"report", "list", "The fact calico_doctor_report.", "from report"},
                  {"display", "str", "The report for a terminal, which the action plugin prints.", "from report"},
                  {"verdict", "str", "Its verdict, as a line.", "from report"},
                  {"fatal", "bool", "Whether the report fails the play.", "from report"},
                  {"markdown", "dict", "A file and its text.", "from report, with calico_doctor_markdown"}},
      .run = run_role_survey,
  });
}

}  // namespace tortie
