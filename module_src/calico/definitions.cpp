// From the documents that a user wrote to checked changes, without the datastore.

#include <fmt/format.h>

#include <array>

#include "base/limits.hpp"
#include "calico/change.hpp"
#include "calico/resource.hpp"
#include "calico/schema/coerce.hpp"
#include "calico/schema/normalise.hpp"
#include "calico/schema/validate.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace {

constexpr Field ignored_field(std::string_view name) { return row::text(name).calico_owned(); }

/// An export carries the server's own metadata, which calicoctl also ignores.
constexpr std::array metadata_fields{
    row::text("name", text_rule::object_name).required().keep_zero(),
    row::text("namespace"),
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
      row::choice("apiVersion", calico_api_version),
      ignored_field("kind"),
      row::object("metadata", metadata_fields).required(),
      state == State::absent ? ignored_field("spec") : row::object("spec", spec),
      ignored_field("status"),
  };
}

/// Why we don't do that to this kind, and what to do in its place; or "".
std::string why_unsupported(const Kind& kind, State state) {
  if (!kind.writable) {
    return "this kind can be read but not written. Use calicoctl, or kubectl with Calico's API server.";
  }
  if (kind.name == "Node" && state == State::absent) {
    return "deleting a Node must also release its addresses. Use `calicoctl delete node`.";
  }
  if (kind.name == "Node" && state == State::replaced) {
    return "replacing a Node would drop what calico-node keeps on it. Use `state: present`, with null to remove a "
           "field.";
  }
  if (kind.name == "IPPool" && state == State::absent) {
    return "deleting an IPPool must also release its blocks. Set `disabled: true`, or use `calicoctl delete ippool`.";
  }
  return "";
}

/// The checks that no stored object could make good. `document` is coerced.
void check_document(const Ref& ref, State state, Json document, Problems& problems) {
  const auto fields = document_fields(spec_fields(ref.kind->name), state);
  if (ref.kind->name == "Node" && dig(document, {"spec", "bgp", "routeReflectorClusterID"}) == "") {
    problems.bad_value("spec.bgp.routeReflectorClusterID", "", "must be an IPv4 address. To remove it, give null");
  }
  // Calico takes the address for IPv4 and the length for IPv6, and so finds the pool too small.
  const std::string& cidr = text_at(document, {"spec", "cidr"});
  if (const auto network = parse_network(cidr); network && network->address.family == 4 && contains(cidr, ":")) {
    problems.bad_value("spec.cidr", cidr, "must be written as the IPv4 network that it is, " + network->text());
  }
  normalise_members(fields, document, Addresses::as_typed);
  if (const Json& in_namespace = dig(document, {"metadata", "namespace"}); !in_namespace.is_null()) {
    problems.bad_value("metadata.namespace", in_namespace, "must not be set: this kind has no namespace");
  }
  Json spec = std::move(document["spec"]);
  check_members(fields, document, "", Extent::whole, std::nullopt, problems);
  if (state == State::absent || (spec.is_null() && state != State::replaced)) {
    return;
  }
  const Extent extent = state == State::replaced ? Extent::whole : Extent::part;
  if (extent == Extent::whole) {
    spec = as_written(*ref.kind, std::move(spec));
  }
  check_spec(ref, spec, extent, std::nullopt, problems);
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
  if (dig(patch, {"metadata", "annotations"}).is_object()) {
    patch["metadata"]["annotations"].erase(std::string(kube_labels_key));
  }
  return patch;
}

class DefinitionReader {
 public:
  DefinitionReader(State state, UnknownFields unknown_fields) : state_(state), unknown_fields_(unknown_fields) {}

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
  void report(ErrorKind kind, std::string line) {
    result_.problems.push_back(std::move(line));
    if (kind != ErrorKind::unsupported) {
      result_.error_kind = kind;
    }
  }

  void read_object(const Json& document, std::string_view kind_name) {
    if (!document.is_object() || kind_name.empty()) {
      report(ErrorKind::invalid_argument,
             document.is_object() ? fmt::format("Definition {}: kind is required.", count_)
                                  : fmt::format("Definition {}: must be a dict, not {}.", count_, type_word(document)));
      return;
    }
    try {
      read_resource(document, kind_named(kind_name));
    } catch (const Error& error) {
      report(error.kind(), fmt::format("Definition {}: {}", count_, error.what()));
    }
  }

  void read_resource(const Json& document, const Kind& kind) {
    const std::string& written_name = text_at(document, {"metadata", "name"});
    const std::string subject = is_valid_name(written_name) ? Ref{&kind, written_name}.label()
                                                            : fmt::format("Definition {} ({})", count_, kind.name);
    if (const std::string reason = why_unsupported(kind, state_); !reason.empty()) {
      report(ErrorKind::unsupported, subject + ": " + reason);
      return;
    }
    Problems problems(subject);
    Json coerced =
        coerce_members(document_fields(spec_fields(kind.name), state_), document, "", unknown_fields_, problems);
    Ref ref{&kind, text_at(coerced, {"metadata", "name"})};
    check_document(ref, state_, coerced, problems);
    for (const std::string& line : problems.lines()) {
      report(ErrorKind::invalid_argument, line);
    }
    if (problems.lines().empty()) {
      result_.changes.push_back({std::move(ref), state_, patch_from(std::move(coerced)), unknown_fields_});
    }
  }

  State state_;
  UnknownFields unknown_fields_;
  size_t count_ = 0;
  Definitions result_;
};

}  // namespace

Definitions read_definitions(const std::vector<Json>& documents, State state, UnknownFields unknown_fields) {
  DefinitionReader reader(state, unknown_fields);
  for (const Json& document : documents) {
    reader.read(document);
  }
  return reader.finish();
}

std::vector<Change> read_changes(const std::vector<Json>& documents, State state, UnknownFields unknown_fields) {
  Definitions definitions = read_definitions(documents, state, unknown_fields);
  if (!definitions.problems.empty()) {
    throw refusal(definitions.problems, definitions.error_kind);
  }
  return std::move(definitions.changes);
}

}  // namespace tortie
