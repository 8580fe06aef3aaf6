#include "datastore/paging.hpp"

#include <doctest/doctest.h>

#include <deque>

namespace tortie {
namespace {

Page page_of(const Strings& names, std::string next = "") {
  Page page{.next = std::move(next)};
  for (const std::string& name : names) {
    page.items.objects.push_back({.resource = name, .key = name});
  }
  return page;
}

/// How many pages were read before the list was refused with these words.
int pages_until_refused(const std::function<Page(const std::string& number)>& numbered, const char* words) {
  int count = 0;
  const auto read = [&](const std::string& /*cursor*/, size_t /*size*/) { return numbered(std::to_string(++count)); };
  CHECK_THROWS_WITH(read_pages(read, nullptr, Deadline(60)), doctest::Contains(words));
  return count;
}

}  // namespace

TEST_CASE("a list starts again when its snapshot expires, and shrinks a page that is too large") {
  std::deque<Page> pages{
      page_of({"a", "stale"}, "1"), {.expired = "gone"}, page_of({"a", "b"}, "2"), page_of({"c", "d"})};
  Strings asked;
  const auto read = [&](const std::string& cursor, size_t size) {
    asked.push_back(cursor + ":" + std::to_string(size));
    if (asked.size() == 3) {
      throw Error::too_large({ErrorKind::protocol, "too large"});
    }
    Page page = pages.front();
    pages.pop_front();
    return page;
  };
  const auto all_but_c = [](const Json& item) { return item != "c"; };
  Journal journal;
  CHECK(to_text(readable_resources(read_pages(read, all_but_c, Deadline(60)), journal)) == R"(["a","b","d"])");
  CHECK(asked == Strings{":250", "1:250", ":250", ":31", "2:31"});
}

TEST_CASE("a list whose pages repeat, or stay empty, is refused") {
  CHECK(pages_until_refused([](const std::string& number) { return page_of({"a"}, number); }, "pages repeat") == 2);
  CHECK(pages_until_refused([](const std::string& number) { return page_of({number}, "x"); }, "pages repeat") == 2);
  CHECK(pages_until_refused([](const std::string& number) { return page_of({}, number); }, "1000000 objects") == 4001);
}

TEST_CASE("what can't be decoded survives any filter, and is never left out in silence") {
  const auto read = [](const std::string& /*cursor*/, size_t /*size*/) {
    Page page = page_of({"a"});
    page.items.unreadable.push_back({{&kinds::ip_pool, "b"}, {ErrorKind::protocol, "damaged."}});
    return page;
  };
  const auto nothing = [](const Json& /*item*/) { return false; };
  Journal journal;
  CHECK(readable_resources(read_pages(read, nothing, Deadline(60)), journal).empty());
  CHECK(journal.warnings() == Strings{"IPPool b is left out: damaged."});
}

}  // namespace tortie
