// Holds the kinds' records against Calico's own CRDs, of every release that is at hand.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/documents.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/resource.hpp"

using namespace tortie;

namespace crds_test {

std::filesystem::path folder() {
  const char* shared = std::getenv("TORTIE_SHARED");  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  return std::filesystem::path(shared != nullptr && *shared != '\0' ? shared : TORTIE_SOURCE_DIR "/../shared") /
         "calico/crds";
}

std::string_view schema_type(const Field& field) {
  switch (field.type) {
    case FieldType::boolean:
      return "boolean";
    case FieldType::integer:
    case FieldType::as_number:
      return "integer";
    case FieldType::number:
      return "number";
    case FieldType::text:
    case FieldType::duration:
      return "string";
    case FieldType::object:
    case FieldType::text_map:
      return "object";
    default:
      return "";
  }
}

/// From an enum, or from a pattern such as ^(?i)(Drop|Reject)?$. Empty where the schema has neither.
std::set<std::string> schema_choices(const Json& schema) {
  std::set<std::string> choices;
  for (const Json& choice : dig(schema, {"enum"})) {
    choices.insert(text_at(choice, {}));
  }
  constexpr std::string_view opening = "^(?i)(";
  if (const std::string& pattern = text_at(schema, {"pattern"}); choices.empty() && pattern.starts_with(opening)) {
    const Strings listed = split(pattern.substr(opening.size(), pattern.rfind(')') - opening.size()), '|');
    choices.insert(listed.begin(), listed.end());
  }
  // Up to v3.29, the generator's slip puts the kind's own names among those of iptablesBackend.
  std::erase_if(choices,
                [](const std::string& each) { return each.empty() || each.starts_with("FelixConfiguration"); });
  return choices;
}

/// Where one release's rows and its schema part. A row may be stricter: calicoctl has rules that no CRD has.
struct Comparison {
  int release;
  Strings differences;
  /// What calicoctl gives the kind in hand, so that its CRD's default is never needed.
  Json client_defaults;

  void expect(bool same, const std::string& path, std::string_view what) {
    if (!same) {
      differences.push_back(fmt::format("{}: {}", path, what));
    }
  }

  void bound(const Json& schema, const char* keyword, const Json& ours, const std::string& path) {
    const Json& theirs = dig(schema, {keyword});
    const bool is_floor = std::string_view(keyword).starts_with("min");
    expect(theirs.is_null() || (is_floor ? ours >= theirs : ours <= theirs), path,
           fmt::format("{} is {}", keyword, to_text(theirs)));
  }

  void members(std::span<const Field> fields, const Json& schema, const std::string& path) {
    const Json& properties = dig(schema, {"properties"});
    for (const Field& row : fields) {
      const std::string where = member_path(path, row.name);
      expect(!row.holds_for(release) || properties.contains(row.name), where, "not in the CRD");
    }
    for (const auto& property : properties.items()) {
      const std::string where = member_path(path, property.key());
      if (const Field* row = find_field(fields, property.key(), release)) {
        member(*row, property.value(), where);
      } else {
        // calicoctl refuses the two fields that are left from Calico's v1 API.
        expect(where == "IPPool.ipip" || where == "IPPool.nat-outgoing", where, "not in the table");
      }
    }
    for (const Json& name : dig(schema, {"required"})) {
      const Field* row = find_field(fields, text_at(name, {}), release);
      expect(row != nullptr && (row->is_required || row->zero == ZeroValue::implied),
             member_path(path, text_at(name, {})), "required");
    }
  }

  void member(const Field& row, const Json& whole, const std::string& path) {
    expect(row.is_list == (text_at(whole, {"type"}) == "array"), path, "list or not");
    bound(whole, "minItems", row.min_items, path);
    bound(whole, "maxItems", row.max_items, path);
    const Json& schema = row.is_list ? dig(whole, {"items"}) : whole;
    expect(schema_type(row).empty() || schema_type(row) == text_at(schema, {"type"}), path, "type");
    // A block's size has narrower bounds, by the pool's family.
    if (row.type == FieldType::integer && path != "IPPool.blockSize") {
      bound(schema, "minimum", row.min, path);
      bound(schema, "maximum", row.max, path);
    }
    bound(schema, "maxLength", row.max_length, path);
    const auto spelt = [&](const auto& choices) {
      std::set<std::string> words;
      for (const std::string& choice : choices) {
        words.insert(row.ignores_case ? lower(choice) : choice);
      }
      return words;
    };
    const std::set<std::string> theirs = schema_choices(schema);
    expect(theirs.empty() || spelt(theirs) == spelt(split(row.choices, ' ')), path,
           fmt::format("the choices are {}", fmt::join(theirs, " ")));
    const Json& fallback = dig(schema, {"default"});
    const bool is_none = fallback.is_null() || (fallback == 0 && row.zero == ZeroValue::omitted);
    expect(is_none ? row.schema_default.empty()
                   : fallback == row.schema_default || fallback == dig(client_defaults, {row.name}),
           path, "the default is " + to_text(fallback));
    if (row.type == FieldType::object) {
      members(row.members, schema, path);
    }
  }
};

TEST_CASE("the records agree with the CRDs of every release") {
  if (!std::filesystem::is_directory(folder())) {
    MESSAGE("skipped: Calico's own CRDs are not in ", folder().string());
    return;
  }
  std::set<int> releases;
  for (const auto& file : std::filesystem::directory_iterator(folder())) {
    const std::string name = file.path().filename().string();
    std::ostringstream text;
    text << std::ifstream(file.path()).rdbuf();
    Comparison comparison{std::stoi(name.substr(std::string_view("v3.").size()))};
    releases.insert(comparison.release);
    size_t tables = 0;
    for (const Json& crd : parse_documents(text.str(), {name, ErrorKind::internal})) {
      const std::string& group = text_at(crd, {"spec", "group"});
      if (!group.ends_with("projectcalico.org")) {
        continue;
      }
      const Kind& kind = kind_named(text_at(crd, {"spec", "names", "kind"}));
      const bool renamed = group.starts_with("crd.") && !kind.storage.v1_plural.empty();
      const std::string path(kind.name);
      comparison.expect(text_at(crd, {"spec", "names", "plural"}) == (renamed ? kind.storage.v1_plural : kind.plural),
                        path, "plural");
      comparison.expect((text_at(crd, {"spec", "scope"}) == "Namespaced") == kind.namespaced, path, "scope");
      if (kind.writable()) {
        const Json& version = dig(crd, {"spec", "versions"}).at(0);
        comparison.client_defaults = as_written(kind, Json::object());
        comparison.members(kind.rules->fields, dig(version, {"schema", "openAPIV3Schema", "properties", "spec"}), path);
        ++tables;
      }
    }
    CAPTURE(name);
    CHECK(tables > 0);
    CHECK(join(comparison.differences, "\n") == "");
  }
  CHECK(releases.contains(oldest_release));
  CHECK(releases.contains(newest_release));
}

}  // namespace crds_test
