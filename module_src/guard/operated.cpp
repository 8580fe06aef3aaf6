// Objects that the Tigera operator keeps as its Installation says.

#include <fmt/format.h>

#include <algorithm>

#include "calico/ownership.hpp"
#include "calico/resource.hpp"
#include "guard/subject.hpp"

namespace tortie::guard {
namespace {

/// The operator records the bpfEnabled that it set, and gives up on finding another.
bool contradicts_operator(const Json& felix) {
  const auto recorded = parse_boolean(text_at(felix, {"metadata", "annotations", "operator.tigera.io/bpfEnabled"}));
  return recorded && dig(felix, {"spec", "bpfEnabled"}) != *recorded;
}

Finding contradiction(const Ref& ref) {
  return {FindingCode::operator_managed,
          Severity::warning,
          {},
          fmt::format("The Tigera operator manages bpfEnabled in {}, and stops with an error on a value that it didn't "
                      "set. Leave the field as it was, and set linuxDataplane in the operator's Installation.",
                      ref.label()),
          {ref}};
}

/// Whatever else differed, the operator has put back.
Findings operated_present(View& view) {
  const Objects& felix = view.all(kinds::felix_configuration);
  const auto found = felix.find("default");
  return found != felix.end() && contradicts_operator(found->second)
             ? Findings{contradiction({&kinds::felix_configuration, found->first})}
             : Findings();
}

Findings operated_brought(View& /*before*/, View& after) {
  Findings findings;
  for (const PlannedWrite& write : after.writes) {
    const Ref& ref = write.change.ref;
    const Json& was = part_of(write.step.before, {});
    const Json& now = part_of(write.step.after, {});
    if (is_operated(was) &&
        (now.is_null() || comparable(*ref.kind, was).at("spec") != comparable(*ref.kind, now).at("spec"))) {
      findings.push_back({FindingCode::operator_managed,
                          Severity::warning,
                          {},
                          fmt::format("The Tigera operator manages {}, and will undo this change. Make it in the "
                                      "operator's Installation.",
                                      ref.label()),
                          {ref}});
    } else if (contradicts_operator(now) && !contradicts_operator(was)) {
      findings.push_back(contradiction(ref));
    }
  }
  return findings;
}

}  // namespace

constinit const Subject subjects::operated{"what the Tigera operator manages", operated_present, operated_brought};

}  // namespace tortie::guard
