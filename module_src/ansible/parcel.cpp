#include "ansible/parcel.hpp"

#include "base/documents.hpp"

namespace tortie {
namespace {

/// It keeps Ansible from taking the text for a dict.
constexpr std::string_view parcel_heading = "parcel ";

}  // namespace

std::string as_parcel(const Json& content) { return std::string(parcel_heading) + to_text(content); }

Json open_parcel(std::string_view text, const std::string& option) {
  if (!text.starts_with(parcel_heading)) {
    throw Error(ErrorKind::invalid_argument,
                option + " is not what an earlier task returned. Call this module through its role.");
  }
  return parse_json(text.substr(parcel_heading.size()), {option, ErrorKind::invalid_argument});
}

}  // namespace tortie
