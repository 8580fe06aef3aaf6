#pragma once

#include "doctor/report.hpp"

namespace tortie {

/// Each entry as "error text".
inline Strings told(const doctor::Entries& entries) {
  Strings lines;
  const Json sections = doctor::sections_of({.endpoints = entries});
  for (const Json& entry : sections.at(0).at("entries")) {
    lines.push_back(join(entry.get<Strings>(), " "));
  }
  return lines;
}

}  // namespace tortie
