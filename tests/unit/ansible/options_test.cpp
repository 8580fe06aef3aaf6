#include "ansible/options.hpp"

#include <doctest/doctest.h>

#include "ansible/invocation.hpp"
#include "ansible/result.hpp"

namespace tortie {
namespace {

Json sample_options(const char* given) {
  Journal journal;
  return read_options({{.name = "name", .aliases = {"title"}},
                       {.name = "wait", .type = Type::boolean, .fallback = "false"},
                       {.name = "timeout", .type = Type::number},
                       {.name = "hosts", .type = Type::list},
                       {.name = "labels", .type = Type::dict},
                       {.name = "state", .choices = {"present", "absent"}},
                       {.name = "token", .secret = true}},
                      Json::parse(given), journal);
}

}  // namespace

TEST_CASE("options are coerced from the text that templates give") {
  const Json read = sample_options(
      R"({"title": 7, "wait": "Yes", "timeout": " 2.5", "hosts": "a, b", "labels": "{'x': 'y'}", "state": "Absent"})");
  CHECK(
      read ==
      Json::parse(
          R"({"name": "7", "wait": true, "timeout": 2.5, "hosts": ["a", "b"], "labels": {"x": "y"}, "state": "absent", "token": null})"));
  CHECK(sample_options(R"({"hosts": "['a', 'b']"})")["hosts"] == Json::array({"a", "b"}));
  CHECK(sample_options(R"({"wait": null})")["wait"] == false);
}

TEST_CASE("every problem with the options is reported at once, without secrets") {
  CHECK_THROWS_WITH(sample_options(R"({"wait": "maybe", "timout": 1, "token": 1.5})"),
                    "wait must be true or false, not 'maybe'. token must be quoted text (YAML reads 3.30 as the float "
                    "3.3), not a decimal number. "
                    "Unknown option 'timout'. Did you mean 'timeout'?");
  CHECK_THROWS_WITH(sample_options(R"({"name": "a", "title": "b"})"),
                    "name and title are the same option, with different values. Keep one.");
  CHECK_THROWS_WITH(sample_options(R"({"timeout": "nan"})"), "timeout must be a number, not 'nan'.");
}

TEST_CASE("nested options are coerced, defaulted, named by their path and documented") {
  const std::vector<Option> options{{.name = "flows",
                                     .type = Type::list,
                                     .elements = Type::dict,
                                     .options = {{.name = "port", .type = Type::integer, .required = true},
                                                 {.name = "protocol", .fallback = R"("TCP")"}},
                                     .version_added = "1.1.0"}};
  Journal journal;
  CHECK(read_options(options, Json::parse(R"({"flows": [{"port": "22"}]})"), journal) ==
        Json::parse(R"({"flows": [{"port": 22, "protocol": "TCP"}]})"));
  CHECK_THROWS_WITH(read_options(options, Json::parse(R"({"flows": [{"port": 1}, {"prot": 2}]})"), journal),
                    doctest::Contains("flows[1].port is required. Unknown option 'flows[1].prot'."));
  CHECK(describe(options)["flows"]["suboptions"]["port"]["type"] == "int");
  CHECK(describe(options)["flows"]["version_added"] == "1.1.0");
}

TEST_CASE("a module is known by its name however Ansible spells it") {
  for (const char* name : {"calico_node", "tortie.calico.calico_node", "/tmp/a.b/AnsiballZ_calico_node"}) {
    CHECK(module_named_by(name) == "calico_node");
  }
}

TEST_CASE("a result reports a write in doubt, and masks secrets in prose but not in data") {
  Journal journal;
  journal.keep_secret("calico");
  Result result;
  result.set("resources", Json::array({"projectcalico.org"}));
  result.append("outcomes", "first");
  result.suppose({{"changed", true}, {"outcomes", {"second"}}});
  result.fail({ErrorKind::auth, "bad password calico"});
  CHECK(result.finish(journal) ==
        Json::parse(R"({"changed": true, "failed": true, "error_kind": "auth", "msg": "bad password ********",
      "outcomes": ["first", "second"], "resources": ["projectcalico.org"]})"));
}

}  // namespace tortie
