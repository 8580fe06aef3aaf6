#include "datastore/paging.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

/// Reads a page, lowering `size` while the reply passes one of our limits or the etcd gateway's.
Page read_fitting(const PageReader& read, const std::string& cursor, size_t& size) {
  for (;; size = std::max<size_t>(1, size / 8)) {
    try {
      return read(cursor, size);
    } catch (const Error& error) {
      if (size == 1 || !error.is_too_large()) {
        throw;
      }
    }
  }
}

}  // namespace

std::vector<Json> read_pages(const PageReader& read, const ListFilter& keep, const Deadline& deadline) {
  std::vector<Json> kept;
  std::string cursor;
  size_t size = 250;
  size_t seen = 0;
  for (Retry retry(deadline);;) {
    Page page = read_fitting(read, cursor, size);
    if (page.expired) {
      retry.after({ErrorKind::unavailable, *page.expired + " The list expired before it was read to its end."});
      kept.clear();
      cursor.clear();
      seen = 0;
      continue;
    }
    seen += page.items.size();
    if (seen > limits::listed_objects || (!page.next.empty() && page.next == cursor)) {
      throw Error(
          ErrorKind::protocol,
          fmt::format("the list never ends: its pages repeat, or pass the limit of {} objects. Check any proxy in "
                      "front of the datastore.",
                      limits::listed_objects));
    }
    for (Json& item : page.items) {
      if (!keep || keep(item)) {
        kept.push_back(std::move(item));
      }
    }
    if (page.next.empty()) {
      return kept;
    }
    cursor = std::move(page.next);
  }
}

}  // namespace tortie
