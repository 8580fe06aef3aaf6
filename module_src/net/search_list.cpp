#include "net/search_list.hpp"

// The calls that newer c-ares deprecates are the only ones that older distributions have.
#define CARES_NO_DEPRECATED
#include <ares.h>

#include <algorithm>

namespace tortie {

Strings search_names(const std::string& name, const Strings& domains, int ndots) {
  if (name.ends_with('.')) {
    return {name};
  }
  Strings names;
  const auto add = [&](std::string_view domain) {
    const std::string whole = name + "." + join(split(domain, '.'), ".");
    if (const std::string absolute = whole.ends_with('.') ? whole : whole + ".";
        std::ranges::count(names, absolute) == 0) {
      names.push_back(absolute);
    }
  };
  if (std::ranges::count(name, '.') >= ndots) {
    add("");
  }
  std::ranges::for_each(domains, add);
  add("");
  return names;
}

Strings search_names(const std::string& name) {
  Strings domains;
  int ndots = 1;
  if (ares_channel channel = nullptr; ares_init(&channel) == ARES_SUCCESS) {
    ares_options options{};
    int present = 0;
    if (ares_save_options(channel, &options, &present) == ARES_SUCCESS) {
      domains.assign(options.domains, options.domains + options.ndomains);
      ndots = (present & ARES_OPT_NDOTS) != 0 ? options.ndots : ndots;
    }
    ares_destroy_options(&options);
    ares_destroy(channel);
  }
  return search_names(name, domains, ndots);
}

}  // namespace tortie
