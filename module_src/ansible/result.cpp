#include "ansible/result.hpp"

#include <utility>

namespace tortie {
namespace {

/// Masks prose only. Masking a short password inside data would corrupt what the datastore returned.
void redact_prose(Json& value, bool is_prose, const Journal& journal) {
  if (value.is_string() && is_prose) {
    value = journal.redact(value.get<std::string>());
  }
  if (!value.is_structured()) {
    return;
  }
  for (auto member = value.begin(); member != value.end(); ++member) {
    const std::string_view key = value.is_object() ? std::string_view(member.key()) : "";
    if (key != "resources" && key != "resource" && key != "diff" && key != "previous") {
      redact_prose(*member, is_prose || key == "msg" || key == "error" || key == "warnings", journal);
    }
  }
}

}  // namespace

void Result::set(const std::string& key, Json value) {
  const std::scoped_lock lock(mutex_);
  fields_[key] = std::move(value);
}

void Result::append(const std::string& key, Json value) {
  const std::scoped_lock lock(mutex_);
  fields_[key].push_back(std::move(value));
}

void Result::suppose(Json fields, const std::string& write) {
  const std::scoped_lock lock(mutex_);
  if (fields.empty()) {
    supposed_.erase(write);
  } else {
    supposed_[write] = std::move(fields);
  }
}

void Result::fail(const Error& error) {
  const std::scoped_lock lock(mutex_);
  fields_["failed"] = true;
  fields_["error_kind"] = name_of(error.kind());
  fields_["msg"] = error.what();
}

Json Result::finish(const Journal& journal) {
  const std::scoped_lock lock(mutex_);
  Json finished = std::exchange(fields_, Json::object());
  for (const auto& [write, fields] : supposed_) {
    for (auto field = fields.begin(); field != fields.end(); ++field) {
      Json& target = finished[field.key()];
      if (target.is_array() && field->is_array()) {
        target.insert(target.end(), field->begin(), field->end());
      } else {
        target = *field;
      }
    }
  }
  if (Json connection = journal.connection(); !connection.is_null()) {
    finished["connection"] = std::move(connection);
  }
  if (const Strings warnings = journal.warnings(); !warnings.empty()) {
    finished["warnings"] = warnings;
  }
  redact_prose(finished, false, journal);
  return finished;
}

}  // namespace tortie
