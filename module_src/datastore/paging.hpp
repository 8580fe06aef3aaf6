#pragma once

#include <functional>
#include <optional>

#include "datastore/datastore.hpp"

namespace tortie {

struct Page {
  Listing items;
  /// Where the next page starts. Empty after the last.
  std::string next;
  /// The datastore's words, when the snapshot that the earlier pages came from is gone.
  std::optional<std::string> expired;
};

/// Reads at most `size` items from `cursor`, which is empty for the first page.
using PageReader = std::function<Page(const std::string& cursor, size_t size)>;

/// All pages of one snapshot, starting again when it expires and with smaller pages when one is too large.
/// Only what `keep` keeps outlives its page.
Listing read_pages(const PageReader& read, const ListFilter& keep, const Deadline& deadline);

/// Just the resources, with a warning for each object that is left out.
std::vector<Json> readable_resources(Listing listing, Journal& journal);

}  // namespace tortie
