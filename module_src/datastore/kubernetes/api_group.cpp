#include "datastore/kubernetes/api_group.hpp"

#include <fmt/format.h>

namespace tortie {

GroupChooser::GroupChooser(KubernetesApi& api, const std::string& given, Journal& journal)
    : api_(api), journal_(journal) {
  if (!given.empty()) {
    group_ = given == calico_api_version ? CrdGroup::native : CrdGroup::v1;
  }
}

CrdGroup GroupChooser::group() {
  const std::scoped_lock lock(mutex_);
  if (!group_) {
    discover();
  }
  return assumed();
}

CrdGroup GroupChooser::assumed() const {
  const std::scoped_lock lock(mutex_);
  return group_.value_or(CrdGroup::v1);
}

void GroupChooser::doubt() {
  const std::scoped_lock lock(mutex_);
  discovered_ = false;
}

void GroupChooser::discover() {
  const std::scoped_lock lock(mutex_);
  if (discovered_) {
    return;
  }
  const Exchange exchange = api_.send({.method = "GET", .path = "/apis"});
  if (exchange.failure) {
    throw Error(*exchange.failure);
  }
  // An identity that may not see the groups may still read Calico's.
  if (exchange.reply.status == 403 && !KubernetesApi::status_in(exchange.reply).is_null()) {
    return;
  }
  if (exchange.reply.status != 200) {
    throw exchange.reply.status == 404 ? unexpected_reply(api_.server(), exchange.reply, "", "a Kubernetes API server")
                                       : api_.refusal(exchange.reply);
  }
  const Json listing = api_.object_in(exchange.reply);
  if (text_at(listing, {"kind"}) != "APIGroupList") {
    throw unexpected_reply(api_.server(), exchange.reply, "no list of API groups", "a Kubernetes API server");
  }
  bool has_v1 = false;
  bool has_native = false;
  for (const Json& each : dig(listing, {"groups"})) {
    has_v1 = has_v1 || text_at(each, {"name"}) == "crd.projectcalico.org";
    has_native = has_native || text_at(each, {"name"}) == "projectcalico.org";
  }
  if (!group_ && (has_v1 || has_native)) {
    group_ = has_v1 && has_native ? live_group() : (has_v1 ? CrdGroup::v1 : CrdGroup::native);
    journal_.learned("api_group", api_version_of(*group_));
  }
  discovered_ = true;
}

GroupChooser::Lock GroupChooser::lock_of(CrdGroup group) {
  Reply reply;
  try {
    reply =
        api_.ask({.method = "GET", .path = fmt::format("/apis/{}/clusterinformations/default", api_version_of(group))});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::forbidden) {
      throw;
    }
  }
  if (reply.status != 200) {
    return Lock::unknown;
  }
  return dig(api_.object_in(reply), {"spec", "datastoreReady"}) == false ? Lock::locked : Lock::open;
}

/// Both groups are served by Calico's aggregated API server, which only shows what the v1 group holds, or after a
/// migration, which leaves the v1 group locked. So only real CRDs can be open while the v1 group is not.
CrdGroup GroupChooser::live_group() {
  const Lock old = lock_of(CrdGroup::v1);
  if (old == Lock::open) {
    return CrdGroup::v1;
  }
  try {
    if (lock_of(CrdGroup::native) == Lock::open) {
      return CrdGroup::native;
    }
  } catch (const Error& error) {
    // Before Calico has first run there is no lock, and no pod to serve the aggregated API.
    if (old == Lock::locked) {
      throw error.adding(
          "crd.projectcalico.org/v1 is locked, and projectcalico.org/v3 can't be read: api_group chooses one.");
    }
  }
  if (old == Lock::locked) {
    journal_.warn(
        "crd.projectcalico.org/v1 is used although it is locked (datastoreReady: false), because projectcalico.org/v3 "
        "is not ready either. A migration that is under way may lose changes: wait for it, or set api_group.");
  }
  return CrdGroup::v1;
}

}  // namespace tortie
