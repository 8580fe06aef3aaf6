#include <fmt/format.h>

#include <ctime>

#include "ipam/release.hpp"
#include "modules/ipam_tasks.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

ipam::ReleaseRequest release_request(const Task& task) {
  const Json& named = task.option("addresses");
  if (named.is_null() != task.flag("leaked")) {
    throw Error(ErrorKind::invalid_argument, "give either addresses, or leaked: true.");
  }
  ipam::ReleaseRequest request{
      .min_age = task.option("min_age").get<double>(), .force = task.flag("force"), .now = std::time(nullptr)};
  if (request.min_age < 0) {
    throw Error(ErrorKind::invalid_argument, "min_age must be 0 seconds or more.");
  }
  if (named.is_null()) {
    if (request.force) {
      task.journal.warn("force is ignored: it counts only for named addresses.");
    }
    return request;
  }
  request.addresses.emplace();
  for (const Json& item : named) {
    const auto network = parse_network_or_address(trim(text_at(item, {})));
    if (!network || *network != ipam::alone(network->address)) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("addresses must hold single IP addresses, not {}.", quote(text_at(item, {}))));
    }
    request.addresses->push_back(network->address);
  }
  return request;
}

void run_ipam_release(Task& task) {
  const ipam::ReleaseRequest request = release_request(task);
  task.result.set("released", Json::array());
  task.result.set("kept", Json::array());
  const IpamAccess access(task);
  task.result.set("owners_from", owners_source(access.cluster));
  Strings kept;
  with_releases(task, access.cluster, witness_for(task), [&](ipam::Writer& writer) {
    release_addresses(access.cluster, request, writer, [&](const Address& address, const std::string& why) {
      kept.push_back(address.text());
      task.result.append("kept", {{"address", address.text()}, {"msg", why}});
    });
  });
  if (request.addresses && !kept.empty()) {
    task.journal.warn(fmt::format("Not freed: {}. See kept.", listing(kept)));
  }
}

}  // namespace

Module calico_ipam_release_module() {
  return {
      .name = "calico_ipam_release",
      .summary = "Free leaked or named addresses while the cluster runs",
      .description = {"Keeps an address that is in use, younger than min_age, or allocated again since it was read. "
                      "It takes no lock, and running it again finishes a run that was stopped.",
                      "On etcd, give kubeconfig too. Without it, the workload endpoints stand in for the pods.",
                      "Unless timeout is given, it may take 300 seconds."},
      .version_added = "1.1.0",
      .writes = true,
      .options = {{.name = "addresses",
                   .type = Type::list,
                   .description = "The addresses to free. One that is free already is passed over."},
                  {.name = "leaked",
                   .type = Type::boolean,
                   .description = "In place of addresses, free all that calico_ipam_info lists as leaks.",
                   .fallback = "false"},
                  {.name = "min_age",
                   .type = Type::number,
                   .description = "Keep an address that was allocated fewer seconds ago.",
                   .fallback = "900"},
                  {.name = "force",
                   .type = Type::boolean,
                   .description = "Free the named addresses although they are in use or young. Calico can then give "
                                  "one to a second pod.",
                   .fallback = "false"}},
      .returns = {{"released", "list", "The addresses that were freed.", "success, and as far as it got on failure"},
                  {"kept", "list", "Each address that was not freed, with a msg that says why.",
                   "success, and as far as it got on failure"},
                  owners_return()},
      .run = run_ipam_release,
  };
}

}  // namespace tortie
