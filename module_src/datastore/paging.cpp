#include "datastore/paging.hpp"

#include <fmt/format.h>

#include <set>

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

/// About how much memory a value takes beyond its own place: libstdc++'s sizes, with malloc's overhead.
size_t heap_bytes(const Json& value) {
  constexpr size_t container = 64;
  constexpr size_t member = 96;
  const auto text_bytes = [](const std::string& text) { return text.size() < 16 ? 0 : text.size() + 16; };
  if (!value.is_structured()) {
    return value.is_string() ? 48 + text_bytes(text_at(value, {})) : 0;
  }
  size_t bytes = container;
  for (auto each = value.begin(); each != value.end(); ++each) {
    bytes += heap_bytes(*each) + (value.is_object() ? member + text_bytes(each.key()) : 2 * sizeof(Json));
  }
  return bytes;
}

/// The pages of one snapshot so far. It refuses a list that would never end, or never fit.
class PageCollector {
 public:
  void add(Page& page, size_t size, const ListFilter& keep) {
    // Only the last page may be short, so a run of empty ones uses up the limit too.
    seen_ += std::max(page.items.objects.size() + page.items.unreadable.size(), page.next.empty() ? 0 : size);
    if (seen_ > limits::listed_objects || repeats(page)) {
      throw Error(
          ErrorKind::protocol,
          fmt::format("the list never ends: its pages repeat, or pass the limit of {} objects. Check any proxy in "
                      "front of the datastore.",
                      limits::listed_objects));
    }
    for (Stored& item : page.items.objects) {
      if (!keep || keep(item.resource)) {
        // A vector that grows holds its old and its new elements at once.
        charge(3 * sizeof(Stored) + item.key.size() + heap_bytes(item.resource) + heap_bytes(item.raw));
        kept.objects.push_back(std::move(item));
      }
    }
    for (Unreadable& item : page.items.unreadable) {
      charge(limits::kibibyte + item.ref.name.size() + heap_bytes(item.spec));
      kept.unreadable.push_back(std::move(item));
    }
  }

  Listing kept;

 private:
  bool repeats(const Page& page) {
    const auto met = [&](const std::string& mark) { return !marks_.insert(std::hash<std::string>()(mark)).second; };
    if (!page.next.empty() && met("cursor " + page.next)) {
      return true;
    }
    if (page.items.objects.empty()) {
      return false;
    }
    const Stored& first = page.items.objects.front();
    return met(text_at(first.resource, {"metadata", "namespace"}) + "/" + first.key);
  }

  void charge(size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > limits::listed_bytes) {
      throw Error(ErrorKind::protocol,
                  fmt::format("the list never ends, or is larger than the limit of {} MiB in memory. Ask for less with "
                              "a selector or a namespace, or check any proxy in front of the datastore.",
                              limits::listed_bytes / limits::mebibyte));
    }
  }

  std::set<size_t> marks_;
  size_t seen_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

Listing read_pages(const PageReader& read, const ListFilter& keep, const Deadline& deadline) {
  PageCollector pages;
  std::string cursor;
  size_t size = 250;
  for (Retry retry(deadline);;) {
    Page page = read_fitting(read, cursor, size);
    if (page.expired) {
      retry.after({ErrorKind::unavailable, *page.expired + " The list expired before it was read to its end."});
      pages = {};
      cursor.clear();
      continue;
    }
    pages.add(page, size, keep);
    if (page.next.empty()) {
      return std::move(pages.kept);
    }
    cursor = std::move(page.next);
  }
}

std::vector<Json> readable_resources(Listing listing, Journal& journal) {
  for (const Unreadable& each : listing.unreadable) {
    journal.warn(each.cause.about(each.ref.label() + " is left out").what());
  }
  std::vector<Json> resources;
  resources.reserve(listing.objects.size());
  for (Stored& each : listing.objects) {
    resources.push_back(std::move(each.resource));
  }
  return resources;
}

}  // namespace tortie
