#include <fmt/format.h>

#include <algorithm>

#include "base/documents.hpp"
#include "base/limits.hpp"
#include "base/repeated_keys.hpp"

namespace tortie {
namespace {

/// Builds a value from nlohmann's events. Its own builder has no limits, and its errors quote the text.
class JsonBuilder {
 public:
  JsonBuilder(std::string_view text, const Origin& origin, KeepMember keep)
      : text_(text), origin_(origin), keep_(keep) {}

  bool null() { return scalar(nullptr); }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(Json::number_integer_t value) { return scalar(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return scalar(value); }
  bool number_float(double value, const std::string& /*spelling*/) { return scalar(value); }
  bool string(const std::string& value) { return scalar(value); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    if (skipped_depth_ == 0) {
      if (origin_.journal != nullptr && open_.back()->contains(name)) {
        repeated_.add(name);
      }
      member_ = keep_ == nullptr || keep_(open_.size(), name) ? &(*open_.back())[name] : nullptr;
    }
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& /*error*/) {
    if (position > text_.size()) {
      refuse(text_.empty() ? "is empty, where JSON was expected" : "is not valid JSON: it is truncated");
    }
    const std::string_view before = text_.substr(0, position - 1);
    refuse(fmt::format("is not valid JSON (line {}, column {})", std::ranges::count(before, '\n') + 1,
                       before.size() - (before.rfind('\n') + 1) + 1));
  }

  Json take() {
    repeated_.report(origin_);
    return std::move(root_);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(origin_.error_kind, fmt::format("{} {}.", origin_.name, problem));
  }

  /// Where the next value goes, or null when it is not wanted.
  Json* slot() {
    if (skipped_depth_ > 0 || (!open_.empty() && open_.back()->is_object() && member_ == nullptr)) {
      return nullptr;
    }
    if (++values_ > limits::values) {
      throw too_many_values(origin_);
    }
    if (open_.empty()) {
      return &root_;
    }
    return open_.back()->is_array() ? &open_.back()->emplace_back() : member_;
  }

  template <typename Value>
  bool scalar(const Value& value) {
    if (Json* place = slot()) {
      *place = value;
    }
    return true;
  }

  bool open(Json::value_t type) {
    if (open_.size() + skipped_depth_ >= limits::nesting) {
      refuse(fmt::format("is nested deeper than the limit of {} levels", limits::nesting));
    }
    if (Json* place = slot()) {
      *place = Json(type);
      open_.push_back(place);
    } else {
      ++skipped_depth_;
    }
    return true;
  }

  bool close() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else {
      open_.pop_back();
    }
    return true;
  }

  std::string_view text_;
  const Origin& origin_;
  KeepMember keep_;
  RepeatedKeys repeated_;
  Json root_;
  std::vector<Json*> open_;
  Json* member_ = nullptr;
  size_t skipped_depth_ = 0;
  size_t values_ = 0;
};

}  // namespace

Error too_many_values(const Origin& origin) {
  return Error::too_large(
      {origin.error_kind, fmt::format("{} has more values than the limit of {}.", origin.name, limits::values)});
}

Json parse_json(std::string_view text, const Origin& origin, KeepMember keep) {
  JsonBuilder builder(text, origin, keep);
  Json::sax_parse(text.data(), text.data() + text.size(), &builder);
  return builder.take();
}

}  // namespace tortie
