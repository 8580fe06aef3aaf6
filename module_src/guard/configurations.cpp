// FelixConfigurations and BGPConfigurations that no node reads.

#include <fmt/format.h>

#include <algorithm>

#include "guard/subject.hpp"

namespace tortie::guard {
namespace {

constexpr std::string_view per_node_prefix = "node.";
constexpr Version felix_selects_since{3, 32, 0};

class UnusedConfigurations {
 public:
  explicit UnusedConfigurations(View& view) : view_(view) {}

  void check(const Kind& kind, const Json& resource) {
    const Ref ref{&kind, text_at(resource, {"metadata", "name"})};
    if (const std::string reason = why_unused(ref, text_at(resource, {"spec", "nodeSelector"})); !reason.empty()) {
      findings.push_back({FindingCode::unused_configuration,
                          Severity::warning,
                          {},
                          fmt::format("{} applies to nothing: {}", ref.label(), reason),
                          {ref}});
    }
  }

  Findings findings;

 private:
  const Objects& nodes() { return view_.all(kinds::node); }

  std::string why_unused(const Ref& ref, const std::string& selector) {
    if (ref.name == "default") {
      return "";
    }
    // In a cluster without Nodes, settings for them come early and are not wrong.
    if (ref.name.starts_with(per_node_prefix)) {
      const std::string node = ref.name.substr(per_node_prefix.size());
      return nodes().empty() || nodes().contains(node)
                 ? ""
                 : fmt::format("there is no Node {}.{} Correct the name, or delete it if the node has left.",
                               quote(node), near_node(node));
    }
    const auto version = view_.sight.version();
    const bool may_select = ref.kind == &kinds::felix_configuration && (!version || *version >= felix_selects_since);
    if (may_select && !selector.empty()) {
      return nodes().empty() || !view_.matching(selector).empty()
                 ? ""
                 : fmt::format("no Node matches its nodeSelector \"{}\". Label the Nodes, or correct the selector.",
                               excerpt(selector));
    }
    return fmt::format("Calico reads only the one named default, and those named node.NODE{}.{} Rename or delete it.",
                       may_select ? " or with a nodeSelector" : "",
                       nodes().contains(ref.name) ? fmt::format(" Did you mean 'node.{}'?", ref.name)
                                                  : did_you_mean(ref.name, {"default"}));
  }

  /// Each suggestion compares a name with every Node's, so only the first few get one.
  std::string near_node(const std::string& name) {
    constexpr size_t most = 10;
    return findings.size() < most ? did_you_mean(name, view_.cluster().names(view_.cluster().everyone())) : "";
  }

  View& view_;
};

Findings configurations_present(View& view) {
  UnusedConfigurations unused(view);
  for (const Kind* kind : {&kinds::bgp_configuration, &kinds::felix_configuration}) {
    for (const auto& [name, resource] : view.all(*kind)) {
      unused.check(*kind, resource);
    }
  }
  return std::move(unused.findings);
}

Findings configurations_brought(View& before, View& after) {
  const auto adds_or_aims = [](const PlannedWrite& write) {
    const Ref& ref = write.change.ref;
    return (ref.kind == &kinds::bgp_configuration || ref.kind == &kinds::felix_configuration) &&
           ref.name != "default" && write.step.after &&
           (!write.step.before || alters(write, *ref.kind, {"nodeSelector"}));
  };
  if (std::ranges::none_of(after.writes, adds_or_aims) &&
      !changes_selection(after, kinds::felix_configuration, {"nodeSelector"})) {
    return {};
  }
  return newly(configurations_present(before), configurations_present(after));
}

}  // namespace

constinit const Subject subjects::configurations{"where settings apply", configurations_present,
                                                 configurations_brought};

}  // namespace tortie::guard
