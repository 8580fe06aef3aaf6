#include "datastore/paging.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "net/retry.hpp"

namespace tortie {

std::vector<Json> read_pages(const PageReader& read, const ListFilter& keep, const Deadline& deadline) {
  std::vector<Json> kept;
  std::string cursor;
  size_t size = 250;
  size_t seen = 0;
  for (Retry retry(deadline);;) {
    Page page = read(cursor, size);
    if (page.status == Page::Status::too_large) {
      if (size == 1) {
        throw Error(ErrorKind::protocol, page.problem);
      }
      size = std::max<size_t>(1, size / 8);
      continue;
    }
    if (page.status == Page::Status::expired) {
      retry.after({ErrorKind::unavailable, page.problem + " The list expired before it was read to its end."});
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
