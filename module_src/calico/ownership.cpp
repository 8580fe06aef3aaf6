#include "calico/ownership.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/kinds/rules.hpp"

namespace tortie {

const std::string& owner_of(const Json& resource) { return text_at(resource, {"metadata", "labels", owner_label}); }

bool is_operated(const Json& resource) {
  const Json& owners = dig(resource, {"metadata", "ownerReferences"});
  return text_at(resource, {"metadata", "labels", "app.kubernetes.io/managed-by"}) == "tigera-operator" ||
         std::any_of(owners.begin(), owners.end(), [](const Json& owner) {
           return text_at(owner, {"apiVersion"}).starts_with("operator.tigera.io/");
         });
}

bool is_kept_by_calico(const Kind& kind, const Json& resource) {
  const auto is_own = rules_of(kind).is_calicos_own;
  return !kind.writable() || is_operated(resource) || (is_own != nullptr && is_own(resource));
}

void claim(std::vector<Change>& changes, const Claim& terms) {
  for (Change& change : changes) {
    if (!rules_of(*change.ref.kind).has_owner) {
      continue;
    }
    change.claim = terms;
    if (change.state != State::absent) {
      change.patch["metadata"]["labels"][std::string(owner_label)] = terms.owner;
    }
  }
}

ProblemList check_claim(const Change& change, const Json& stored) {
  const std::string& owner = owner_of(stored);
  const Claim& terms = change.claim;
  if (terms.owner.empty() || terms.reach != Claim::Reach::unless_owned || owner.empty() || owner == terms.owner) {
    return {};
  }
  Problems problems(change.ref);
  problems.add(ProblemCode::other_owner, "",
               fmt::format("it belongs to the owner {}, not to {}. Leave it out, or set take_over: true.", quote(owner),
                           quote(terms.owner)));
  return problems.list();
}

}  // namespace tortie
