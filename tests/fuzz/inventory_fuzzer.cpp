#include "base/documents.hpp"
#include "fuzz.hpp"
#include "inventory/firewall_lists.hpp"
#include "inventory/mistakes.hpp"
#include "inventory/peering_run.hpp"
#include "inventory/preflight.hpp"
#include "inventory/reflector.hpp"
#include "inventory/wanted_settings.hpp"

namespace {

using namespace tortie;

template <typename Read>
void read_or_refuse(const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    fuzz::require(error.kind() == ErrorKind::invalid_argument, "a bad inventory is an invalid argument");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  read_or_refuse([&] {
    const Json document = parse_json(fuzz::as_text(data, size), {"inventory", ErrorKind::invalid_argument});
    Journal journal;
    const Inventory inventory(document, journal);
    read_or_refuse([&] { broken_rules(inventory, {}, {}); });
    read_or_refuse([&] { credential_candidates(inventory, DatastoreType::etcdv3); });
    read_or_refuse([&] { wanted_reflector(inventory); });
    read_or_refuse([&] { firewall::read_lists(inventory); });
    read_or_refuse([&] { likely_mistakes(inventory); });
    read_or_refuse([&] { wanted_settings(inventory, nullptr, journal); });
    const PeeringGoal goal(cluster_hosts(inventory), peering_settings(inventory), journal);
    peering_stages(plan_peerings(goal, {.steps = {true, true, true}}, journal));
  });
  return 0;
}
