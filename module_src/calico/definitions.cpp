// From the documents that a user wrote to checked changes, without the datastore.

#include <fmt/format.h>

#include <array>

#include "base/limits.hpp"
#include "calico/change.hpp"
#include "calico/exports.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/resource.hpp"
#include "calico/schema/coerce.hpp"
#include "calico/schema/normalise.hpp"
#include "calico/schema/validate.hpp"

namespace tortie {
namespace {

constexpr Field ignored_field(std::string_view name) { return row::text(name).calico_owned(); }

/// An export carries the server's own metadata, which calicoctl also ignores.
constexpr std::array metadata_fields{
    row::text("name", text_rule::object_name).required().keep_zero(),
    row::text("namespace", text_rule::object_name),
    row::text_map("labels", text_rule::label_key, text_rule::label_value),
    row::text_map("annotations", text_rule::annotation_key),
    ignored_field("creationTimestamp"),
    ignored_field("deletionGracePeriodSeconds"),
    ignored_field("deletionTimestamp"),
    ignored_field("finalizers"),
    ignored_field("generateName"),
    ignored_field("generation"),
    ignored_field("managedFields"),
    ignored_field("ownerReferences"),
    ignored_field("resourceVersion"),
    ignored_field("selfLink"),
    ignored_field("uid"),
};

constexpr auto document_fields(std::span<const Field> spec, State state) {
  return std::array{
      row::choice("apiVersion", "projectcalico.org/v3 crd.projectcalico.org/v1"),
      ignored_field("kind"),
      row::object("metadata", metadata_fields).required(),
      state == State::absent ? ignored_field("spec") : row::object("spec", spec),
      ignored_field("status"),
  };
}

/// Why we don't do that to this kind, and what to do in its place; or "".
std::string why_unsupported(const Kind& kind, State state) {
  if (!kind.writable()) {
    return fmt::format("this kind can be read but not written. {}", kind.other_writer);
  }
  if (state == State::absent) {
    return std::string(kind.rules->why_not_deleted);
  }
  return std::string(state == State::replaced ? kind.rules->why_not_replaced : "");
}

/// Edits out of a coerced `document` what belongs to the tool that printed or applied it. Gives the warnings.
Strings tidy_metadata(const Ref& ref, Json& document) {
  if (!dig(document, {"metadata"}).is_object()) {
    return {};
  }
  Json& metadata = document["metadata"];
  Strings warnings;
  for (const std::string& path : unpack_exported_metadata(metadata)) {
    warnings.push_back(
        fmt::format("{}: {} is ignored: the annotation projectcalico.org/metadata has another value, which "
                    "Calico prefers. Remove that annotation from the definition.",
                    ref.label(), path));
  }
  if (const std::string& given = text_at(metadata, {"namespace"}); !given.empty() && !ref.kind->namespaced) {
    warnings.push_back(
        fmt::format("{}: metadata.namespace {} is ignored: this kind has no namespace.", ref.label(), quote(given)));
    metadata.erase("namespace");
  }
  return warnings;
}

/// The checks that no stored object could make good. `document` is coerced.
void check_document(const Change& change, Json document, Problems& problems) {
  const Kind& kind = *change.ref.kind;
  const auto fields = document_fields(kind.rules->fields, change.state);
  normalise_members(fields, document, Addresses::as_typed);
  Json spec = std::move(document["spec"]);
  check_members(fields, document, "", Extent::whole, {}, problems);
  if (change.state == State::absent || (spec.is_null() && change.state != State::replaced)) {
    return;
  }
  const Extent extent = change.state == State::replaced ? Extent::whole : Extent::part;
  if (extent == Extent::whole) {
    spec = as_written(kind, std::move(spec));
  }
  check_spec(change.ref, spec, extent, {.unknown = change.unknown_fields}, problems);
}

Ref ref_of(const Kind& kind, const Json& document, const std::string& usual_namespace) {
  Ref ref{&kind, text_at(document, {"metadata", "name"})};
  if (kind.namespaced) {
    const std::string& given = text_at(document, {"metadata", "namespace"});
    ref.in_namespace = given.empty() ? usual_namespace : given;
  }
  return ref;
}

Json patch_from(Json document) {
  Json patch = Json::object();
  // `spec:` with nothing after it is a slip, not a wish to remove every field.
  if (Json& spec = document["spec"]; spec.is_object()) {
    patch["spec"] = std::move(spec);
  }
  for (const char* key : {"labels", "annotations"}) {
    if (document["metadata"].contains(key)) {
      patch["metadata"][key] = std::move(document["metadata"][key]);
    }
  }
  return patch;
}

class DefinitionReader {
 public:
  DefinitionReader(State state, UnknownFields unknown_fields, const ReadingTerms& terms)
      : state_(state), unknown_fields_(unknown_fields), terms_(terms) {}

  /// `listed_kind` is that of the `...List` around the document, whose items need not repeat it.
  void read(const Json& document, std::string_view listed_kind = "") {
    const std::string& kind = text_at(document, {"kind"});
    if (result_.problems.size() > limits::listed_problems || document.is_null()) {
      return;
    }
    if (document.is_array()) {
      for (const Json& item : document) {
        read(item, listed_kind);
      }
    } else if (lower(kind).ends_with("list") && document.contains("items")) {
      read(document["items"], std::string_view(kind).substr(0, kind.size() - 4));
    } else {
      ++count_;
      read_object(document, kind.empty() ? listed_kind : kind);
    }
  }

  Definitions finish() { return std::move(result_); }

 private:
  void report(ProblemCode code, std::string field, std::string_view sentence) {
    result_.problems.push_back(
        {.code = code, .field = std::move(field), .msg = fmt::format("Definition {}: {}", count_, sentence)});
  }

  void read_object(const Json& document, std::string_view kind_name) {
    if (!document.is_object()) {
      report(ProblemCode::malformed_definition, "", fmt::format("must be a dict, not {}.", type_word(document)));
      return;
    }
    if (kind_name.empty()) {
      report(ProblemCode::required, "kind", "kind is required.");
      return;
    }
    try {
      read_resource(document, kind_named(kind_name));
    } catch (const Error& error) {
      report(error.kind() == ErrorKind::unsupported ? ProblemCode::unsupported : ProblemCode::bad_value, "kind",
             error.what());
    }
  }

  [[nodiscard]] State state_for(const Kind& kind) const {
    const bool merges = terms_.merges_irreplaceable && !rules_of(kind).why_not_replaced.empty();
    return state_ == State::replaced && merges ? State::present : state_;
  }

  void read_resource(const Json& document, const Kind& kind) {
    Ref written = ref_of(kind, document, terms_.in_namespace);
    written.in_namespace = excerpt(written.in_namespace);
    Problems problems(written, is_valid_name(written.name) ? "" : fmt::format("Definition {} ({})", count_, kind.name));
    if (const std::string reason = why_unsupported(kind, state_for(kind)); !reason.empty()) {
      problems.add(ProblemCode::unsupported, "", reason);
    } else {
      Change change = read_change(document, kind, problems);
      (problems.list().empty() ? result_.changes : result_.flawed).push_back(std::move(change));
    }
    append(result_.problems, problems.list());
  }

  [[nodiscard]] Change read_change(const Json& document, const Kind& kind, Problems& problems) const {
    Json coerced = coerce_members(document_fields(kind.rules->fields, state_), document, "", unknown_fields_, problems);
    Change change{
        .ref = ref_of(kind, coerced, terms_.in_namespace), .state = state_for(kind), .unknown_fields = unknown_fields_};
    change.replaces_labels = terms_.replaces_labels && change.state == State::replaced && kind.rules->is_selected;
    change.warnings = tidy_metadata(change.ref, coerced);
    if (kind.rules->read_definition != nullptr) {
      kind.rules->read_definition(coerced, problems);
    }
    check_document(change, coerced, problems);
    if (!problems.list().empty()) {
      coerced["metadata"] = Json::object();
      change.ref.name = excerpt(change.ref.name);
      change.ref.in_namespace = excerpt(change.ref.in_namespace);
    }
    change.patch = patch_from(std::move(coerced));
    return change;
  }

  State state_;
  UnknownFields unknown_fields_;
  const ReadingTerms& terms_;
  size_t count_ = 0;
  Definitions result_;
};

}  // namespace

Definitions read_definitions(const std::vector<Json>& documents, State state, UnknownFields unknown_fields,
                             const ReadingTerms& terms) {
  DefinitionReader reader(state, unknown_fields, terms);
  for (const Json& document : documents) {
    reader.read(document);
  }
  return reader.finish();
}

std::vector<Change> read_changes(const std::vector<Json>& documents, State state, UnknownFields unknown_fields) {
  Definitions definitions = read_definitions(documents, state, unknown_fields);
  if (!definitions.problems.empty()) {
    throw refusal(definitions.problems);
  }
  return std::move(definitions.changes);
}

}  // namespace tortie
