#include "doctor/addresses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ipam/usage.hpp"

namespace tortie::doctor {
namespace {

/// Past this, listing the pods would take longer than the rest of the examination.
constexpr size_t most_addresses_traced = 10'000;

Entry describe_pool(const ipam::PoolUse& use) {
  constexpr size_t width = 20;
  const auto filled = static_cast<size_t>(std::ceil(use.share() * width));
  return {Level::ok, fmt::format("[{:.<{}}] {:.0f}% IPPool {} ({}{}): {} of {} addresses, {} of {} blocks.",
                                 std::string(filled, '#'), width, std::floor(use.share() * 100), use.pool->name,
                                 use.pool->network.text(), use.pool->is_disabled ? ", disabled" : "", use.in_use,
                                 use.size, use.blocks, use.blocks + use.free_blocks)};
}

/// Why the leaks were not looked for, or "".
std::string trace_owners(const Patient& patient, Datastore& store, ipam::Survey& survey) {
  ipam::Cluster cluster{store, patient.type, patient.deadline};
  ipam::find_gone_nodes(cluster, survey);
  if (survey.ledger.size() > most_addresses_traced) {
    return fmt::format("There are more than {} addresses: calico_ipam_info looks at them all.", most_addresses_traced);
  }
  try {
    // With etcd, Kubernetes' Nodes are known if its API answers.
    const auto beside = survey.nodes.kubernetes ? patient.open_kubernetes() : nullptr;
    cluster.kubernetes = store.core() != nullptr ? &store : beside.get();
    ipam::find_owners(cluster, survey);
    return "";
  } catch (const Error& error) {
    survey.strays.clear();
    return error.what();
  }
}

void describe_addresses(const Patient& patient, const topology::Resources& stored, Datastore& store, Report& report) {
  ipam::Survey survey{.ledger = ipam::read_ledger(store)};
  for (const ipam::Pool& pool : survey.ledger.pools) {
    report.addresses.push_back(describe_pool(use_of(survey.ledger, pool)));
  }
  if (report.addresses.empty()) {
    report.addresses.push_back({Level::info, "There is no IPPool."});
  }
  if (!survey.ledger.blocks.empty()) {
    for (const Json& node : stored.nodes) {
      survey.nodes.add(node);
    }
    if (stored.kubernetes_nodes) {
      survey.nodes.kubernetes.emplace(stored.kubernetes_nodes->begin(), stored.kubernetes_nodes->end());
    }
    if (const std::string reason = trace_owners(patient, store, survey); !reason.empty()) {
      report.unchecked.emplace_back("leaked addresses");
      report.addresses.push_back({Level::info, "Not checked: leaked addresses. " + reason});
    }
  }
  for (const Finding& finding : findings_of(survey, {})) {
    // Borrowing works, and a pool that is the cause has a finding of its own.
    report.addresses.push_back(
        {finding.code == FindingCode::borrowed_address ? Level::info : level_of(finding.severity),
         fmt::format("{}: {}", name_of(finding.code), finding.msg)});
  }
}

}  // namespace

void examine_addresses(const Patient& patient, const topology::Resources& stored, Report& report) {
  report.addresses.clear();
  try {
    patient.with_store([&](Datastore& store) { describe_addresses(patient, stored, store, report); });
  } catch (const Error& error) {
    report.unchecked.emplace_back("addresses");
    report.addresses.push_back({Level::info, fmt::format("Not checked: {}", error.what())});
  }
}

}  // namespace tortie::doctor
