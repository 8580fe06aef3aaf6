#include "calico/source_files.hpp"

#include <fmt/format.h>

#include <map>

#include "base/documents.hpp"
#include "base/encoding.hpp"
#include "base/limits.hpp"

namespace tortie {
namespace {

/// Each file is within the limits of one text. With aliases, many small ones could still fill the memory.
class SourceBudget {
 public:
  void charge_file(size_t size) {
    bytes_ += size;
    if (++files_ > limits::source_files || bytes_ > limits::source_bytes) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("src is over the limit of {} files or {} MiB.", limits::source_files,
                              limits::source_bytes / limits::mebibyte));
    }
  }

  void charge_values(const Json& value) {
    expanded_ += text_at(value, {}).size();
    if (++values_ > limits::values || expanded_ > limits::expanded_bytes) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("src is over the limit of {} values or {} MiB, with its aliases expanded.",
                              limits::values, limits::expanded_bytes / limits::mebibyte));
    }
    if (value.is_structured()) {
      for (auto member = value.begin(); member != value.end(); ++member) {
        expanded_ += value.is_object() ? member.key().size() : 0;
        charge_values(*member);
      }
    }
  }

 private:
  size_t files_ = 0;
  size_t bytes_ = 0;
  size_t values_ = 0;
  size_t expanded_ = 0;
};

Error source_not_carried() {
  return {ErrorKind::invalid_argument,
          "src names files on the controller, which the collection's action plugin reads, and this run is without it. "
          "Call the module by its name in tortie.calico, or give definition."};
}

Problem empty_folder(const std::string& name) {
  return {
      .code = ProblemCode::malformed_definition,
      .msg = fmt::format("{} is an empty folder, and holds no object. Is it a submodule that was not fetched? If it "
                         "is meant to be empty, put a .gitkeep in it.",
                         name),
      .file = name};
}

void warn_of_repeats(const std::vector<Change>& changes, Journal& journal) {
  std::map<std::string, const Change*> first;
  for (const Change& change : changes) {
    const auto [earlier, is_new] = first.try_emplace(change.ref.label(), &change);
    if (!is_new && change.state != State::absent) {
      journal.warn(fmt::format("{} is defined in {} and again in {}. Where they differ, every run writes both.",
                               earlier->first, earlier->second->file, change.file));
    }
  }
}

}  // namespace

Definitions read_source_files(const Json& files, State state, UnknownFields unknown_fields, const ReadingTerms& terms,
                              Journal& journal) {
  if (!files.is_array()) {
    throw source_not_carried();
  }
  Definitions all;
  SourceBudget budget;
  for (const Json& file : files) {
    const std::string name = excerpt(text_at(file, {"name"}));
    const std::optional<std::string> bytes = from_base64(text_at(file, {"base64"}));
    if (name.empty() || !bytes || !dig(file, {"base64"}).is_string()) {
      throw source_not_carried();
    }
    if (all.problems.size() > limits::listed_problems) {
      break;
    }
    budget.charge_file(bytes->size());
    if (terms.gaps == Gaps::refuse && dig(file, {"is_empty_folder"}) == true) {
      all.problems.push_back(empty_folder(name));
    }
    std::vector<Json> documents;
    try {
      documents = parse_documents(*bytes, {name, ErrorKind::invalid_argument, &journal, terms.gaps == Gaps::refuse});
    } catch (const Error& error) {
      all.problems.push_back({.code = ProblemCode::malformed_definition, .msg = error.what(), .file = name});
    }
    for (const Json& document : documents) {
      budget.charge_values(document);
    }
    Definitions own = read_definitions(documents, state, unknown_fields, terms);
    name_file(own.problems, name);
    append(all.problems, own.problems);
    for (Change& change : own.changes) {
      change.file = name;
      for (std::string& warning : change.warnings) {
        warning = fmt::format("{}: {}", name, warning);
      }
      all.changes.push_back(std::move(change));
    }
    for (Change& change : own.flawed) {
      change.file = name;
      all.flawed.push_back(std::move(change));
    }
  }
  warn_of_repeats(all.changes, journal);
  return all;
}

}  // namespace tortie
