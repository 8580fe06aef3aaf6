// From YAML text through reading, applying and validating. The last document stands in for the stored object.

#include "base/documents.hpp"
#include "calico/change.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/resource.hpp"
#include "calico/standalone_check.hpp"
#include "fuzz.hpp"

namespace {

using namespace tortie;

class OneNeighbour final : public Neighbours {
 public:
  explicit OneNeighbour(const Json& other) { objects_["other"] = other; }

  bool exists(const Ref& /*ref*/) override { return false; }
  const std::map<std::string, Json>& all(const Kind& /*kind*/) override { return objects_; }
  Strings unreadable(const Kind& /*kind*/) override { return {}; }
  const Strings& ipam_blocks() override { return blocks_; }

 private:
  std::map<std::string, Json> objects_;
  Strings blocks_{"10.0.0.0/26", "fd00::/122"};
};

void apply_twice(const Change& change, const std::optional<Json>& stored) {
  const Kind& kind = *change.ref.kind;
  const Json once = apply_change(change, stored);
  const Json twice = apply_change(change, once);
  fuzz::require(to_text(comparable(kind, once)) == to_text(comparable(kind, twice)), "a second run changes nothing");
  suits_every_release(change, once);
  if (problems_with(change, once, stored).empty()) {
    fuzz::require(problems_with(change, twice, once).empty(), "what was accepted is accepted again");
  }
  if (const auto rule = rules_of(kind).check_neighbours) {
    OneNeighbour neighbours(stored.value_or(Json()));
    Problems problems(change.ref);
    rule(once, std::nullopt, neighbours, problems);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<Json> documents;
  try {
    documents = parse_documents(fuzz::as_text(data, size), {"the definition", ErrorKind::invalid_argument});
  } catch (const Error&) {
    return 0;
  }
  const Json wrapped = {{"documents", documents}};
  try {
    fuzz::require(parse_documents(to_yaml(wrapped), {"an export", ErrorKind::invalid_argument}).at(0) == wrapped,
                  "written YAML reads back the same");
  } catch (const Error&) {
    // The wrapping can pass the limit on nesting.
  }
  const State state = size % 3 == 0 ? State::replaced : State::present;
  const UnknownFields unknown_fields = size % 2 == 0 ? UnknownFields::allow : UnknownFields::refuse;
  check_standalone(read_definitions(documents, state, unknown_fields), 27 + static_cast<int>(size % 7));
  for (Change& change : read_definitions(documents, state, unknown_fields).changes) {
    const Kind& kind = *change.ref.kind;
    const Json normalised = comparable(kind, as_shown(kind, documents.back()));
    fuzz::require(to_text(comparable(kind, normalised)) == to_text(normalised), "normalising is stable");
    apply_twice(change, std::nullopt);
    change.release = 27 + static_cast<int>(size % 7);
    apply_twice(change, documents.back());
  }
  return 0;
}
