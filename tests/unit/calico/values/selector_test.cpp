#include "calico/values/selector.hpp"

#include <doctest/doctest.h>

#include "base/limits.hpp"

using namespace tortie;

TEST_CASE("global() is told from all()") {
  CHECK(Selector(" global( ) ").is_global());
  CHECK_FALSE(Selector("all()").uses_global());
  CHECK_FALSE(Selector("a == 'global()'").uses_global());
  for (const char* text : {"!global()", "has(a) || global()"}) {
    CHECK_FALSE(Selector(text).is_global());
    CHECK(Selector(text).uses_global());
  }
}

TEST_CASE("every form of selector tests labels as Calico does") {
  const Json labels = {{"rack", "r12"}, {"example.org/role", ""}, {"in", "it's"}, {"has", "x"}};
  for (const char* text : {"", " \t", "all( )", "global()", "has( example.org/role )", "rack=='r12'", "in == \"it's\"",
                           "has != 'y'", "zone != 'a'", "rack in {'a', 'r12',}", "rack notin{}", "zone not in {'a'}",
                           "rack contains '1'", "rack starts with 'r'", "rack endswith'12'", "!!has(rack)",
                           "!(!(has(rack)))", "has(rack) || has(a) && has(b)", "!has(a) && !has(b)"}) {
    CAPTURE(text);
    CHECK(Selector(text).matches(labels));
  }
  for (const char* text : {"!all()", "has(zone)", "rack == 'r1'", "rack != 'r12'", "rack in {}", "zone contains ''",
                           "zone starts with ''", "zone ends with ''", "rack starts with '12'", "rack ends with 'r'",
                           "(has(rack) || has(a)) && has(b)", "!rack not in {'a'} && all()", "!(zone != 'a')"}) {
    CAPTURE(text);
    CHECK_FALSE(Selector(text).matches(labels));
  }
  CHECK(Selector("!has(rack)").matches(nullptr));
}

TEST_CASE("a selector that Calico can't parse is refused") {
  for (const char* text : {"(",
                           "()",
                           "!",
                           "a",
                           "a =",
                           "a = 'b'",
                           "a == b",
                           "a == 'b",
                           "has (a)",
                           "has()",
                           "all(a)",
                           "all() all()",
                           "all() &",
                           "all() ||",
                           "a in 'b'",
                           "a in {,}",
                           "a in {'a' 'b'}",
                           "a inx {}",
                           "!= 'a'",
                           "'a' == 'a'"}) {
    CAPTURE(text);
    CHECK_FALSE(selector_error(text).empty());
  }
  CHECK_THROWS_WITH(Selector("a == b"),
                    "The selector 'a == b' is not valid: expected a value in quotes at character 6.");
  CHECK_THROWS_WITH(Selector("all()\n"), doctest::Contains("line break"));
}

TEST_CASE("a selector is accepted up to each limit, and refused past it") {
  const auto nested = [](size_t depth) { return std::string(depth, '(') + "all()" + std::string(depth, ')'); };
  CHECK(selector_error(nested(limits::selector_nesting)).empty());
  CHECK_THROWS_WITH(Selector(nested(limits::selector_nesting + 1)), doctest::Contains("limit of 64"));

  const std::string longest = std::string(limits::selector_bytes - 5, '!') + "all()";
  CHECK_FALSE(Selector(longest).matches(nullptr));
  CHECK_THROWS_WITH(Selector("!" + longest), doctest::Contains("limit of 65536 bytes"));

  CHECK(selector_error("has(" + std::string(512, 'k') + ")").empty());
  CHECK_FALSE(selector_error("has(" + std::string(513, 'k') + ")").empty());
}
