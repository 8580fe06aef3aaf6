#include "base/documents.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "base/journal.hpp"
#include "base/text.hpp"

namespace tortie {
namespace {

std::vector<Json> documents_of(std::string_view text) { return parse_documents(text, {"the text", ErrorKind::config}); }

std::string why_unreadable(std::string_view text) {
  try {
    documents_of(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("plain YAML scalars are typed as Go types them, and quoted ones are text") {
  const Json read =
      documents_of("[yes, 'yes', Off, ~, 26, -0x1f, 010, 1_000, 3.30, 1.0.0.1, 1e3, 65000:1, inf, !!str 5, 0s, -]")
          .front();
  CHECK(to_text(read) == R"([true,"yes",false,null,26,-31,8,1000,3.3,"1.0.0.1",1000.0,"65000:1","inf","5","0s","-"])");
}

TEST_CASE("one document reads the same however it was saved") {
  const Json expected = {{"a", {{"b", "c"}}}};
  for (const char* text : {"a:\n  b: c\n", "a:\r\n  b: c\r\n", "\357\273\277a: {b: c}",
                           "---\n# note\n---\na: {b: c}\n...\n", "{\n\t\"a\": {\"b\": \"c\"}}"}) {
    CHECK(Json(documents_of(text)) == Json::array({expected}));
  }
  CHECK(documents_of("").empty());
  CHECK(documents_of("a: 1\n---\nb: 2").size() == 2);
}

TEST_CASE("a mapping's own keys beat merged ones, and the last duplicate wins") {
  const Json read = documents_of("base: &b {x: 1, z: 1}\nuse: {x: 0, x: 2, <<: *b}").front();
  CHECK(to_text(read["use"]) == R"({"x":2,"z":1})");
}

TEST_CASE("one warning names the duplicate keys, in YAML and in JSON") {
  const auto warnings = [](std::string_view text, const char* expected) {
    Journal journal;
    CHECK(to_text(parse_documents(text, {"it", ErrorKind::invalid_argument, &journal}).at(0)) == expected);
    return join(journal.warnings(), "\n");
  };
  CHECK(warnings("kind: A\nspec: {a: 1}\nkind: B\nspec: {b: 2}", R"({"kind":"B","spec":{"b":2}})") ==
        "it has the duplicate keys 'kind' (line 3), 'spec' (line 4). Only the last value counts. If two manifests "
        "were joined, put --- between them.");
  CHECK(warnings(R"([{"a": {"x": 1}, "a": {"y": 2}}])", R"([{"a":{"y":2}}])")
            .starts_with("it has the duplicate key 'a'."));
  CHECK(contains(warnings("{a, a, a, a, a, a, a, a, a, a, a: 1}", R"({"a":1})"), " and 2 more."));
  CHECK(warnings("[&b {x: 1}, {<<: *b, x: 2}]", R"([{"x":1},{"x":2}])").empty());
}

TEST_CASE("each of several joined files may have a BOM") {
  for (const char* text : {"a: 1\n---\n\357\273\277b: 2\n", "\357\273\277a: 1\r\n\357\273\277---\r\nb: 2",
                           "a: 1\n\357\273\277# note\n---\nb: 2", "{\"a\": 1}\n---\n\357\273\277{\"b\": 2}"}) {
    CHECK(to_text(documents_of(text)) == R"([{"a":1},{"b":2}])");
  }
  CHECK(documents_of("a: \"x\357\273\277\"").at(0)["a"] == "x\357\273\277");
}

TEST_CASE("a task's unquoted value that starts with ! is refused, by the name of its field") {
  const Origin task{"it", ErrorKind::invalid_argument};
  for (const std::string value : {"!has(a)", "! has(a)", "!!has(a)", "!(a == 'b')", "!has(a) && has(b)",
                                  "!has(a) || has(b)", "!a in {'b'}", "!x {a: b}", "!x [a]"}) {
    CAPTURE(value);
    CHECK_THROWS_WITH(parse_documents("spec:\n  nodeSelector: " + value + "\n  b: c\n", task),
                      doctest::Contains("spec.nodeSelector that starts with '!', which YAML takes for a tag. Put the "
                                        "value in quotes (line 2"));
  }
  CHECK(to_text(parse_documents("['!has(a)', !!str 1, ! 'b', !unsafe c, !!map {}]", task).at(0)) ==
        R"-(["!has(a)","1","b","c",{}])-");
  CHECK(documents_of("a: !theirs b").at(0)["a"] == "b");
}

TEST_CASE("an error gives the place and never the text") {
  const std::string yaml = why_unreadable("a: 1\ntoken: \"hunter2\n");
  CHECK(contains(yaml, "line"));
  CHECK_FALSE(contains(yaml, "hunter2"));
  CHECK_THROWS_WITH(parse_json("{\n\"token\": hunter2}", {"it", ErrorKind::config}),
                    "it is not valid JSON (line 2, column 10).");
  CHECK_THROWS_WITH(parse_json("{\"a\": [", {"it", ErrorKind::config}), "it is not valid JSON: it is truncated.");
}

TEST_CASE("nesting and alias expansion are bounded") {
  CHECK(why_unreadable(std::string(64, '[') + std::string(64, ']')).empty());
  CHECK(contains(why_unreadable(std::string(65, '[') + std::string(65, ']')), "limit of 64"));
  CHECK(contains(why_unreadable("a: " + std::string(100, '[') + std::string(100, ']')), "limit of 64"));
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  }
  CHECK(contains(why_unreadable(bomb), "aliases"));
  CHECK(contains(why_unreadable("a: &a [*a]"), "no earlier anchor"));
}

TEST_CASE("members that are not wanted are skipped with all that they hold") {
  const auto keep = [](size_t depth, std::string_view key) { return depth != 2 || key != "drop"; };
  const Json read =
      parse_json(R"({"drop":1,"a":{"drop":{"x":[1,{"y":2}]},"b":[{"drop":3}]}})", {"it", ErrorKind::config}, keep);
  CHECK(to_text(read) == R"({"a":{"b":[{"drop":3}]},"drop":1})");
}

}  // namespace tortie
