#include "calico/values/scalars.hpp"

#include <doctest/doctest.h>

#include <utility>

#include "calico/kinds/kinds.hpp"
#include "calico/values/regexp_syntax.hpp"
#include "calico/values/version.hpp"

using namespace tortie;

TEST_CASE("durations are spelt as Go spells them") {
  for (const auto& [written, stored] : {std::pair{"120s", "2m0s"},
                                        {"0", "0s"},
                                        {"-0s", "0s"},
                                        {"+1.5h", "1h30m0s"},
                                        {".5m1.s", "31s"},
                                        {"1500us", "1.5ms"},
                                        {"1001ns", "1.001\u00b5s"},
                                        {"-7ns", "-7ns"},
                                        {"3600.25s", "1h0m0.25s"},
                                        {"9223372036854775807ns", "2562047h47m16.854775807s"}}) {
    CHECK(format_duration(parse_duration(written).value()) == stored);
  }
  for (const char* text : {"", "-", "10", "s", ".s", "1d", "1s ", "1 s", "1..5s", "2562048h", "2562047h48m"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("a port range runs forwards") {
  CHECK(parse_port_range("80").value().last == 80);
  CHECK(parse_port_range("1:65535").value().last == 65535);
  for (const char* text : {"", "2:1", "1:65536", "1:2:3", "1:", "http"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_port_range(text));
  }
}

TEST_CASE("versions compare by number, and end at the first hyphen") {
  CHECK(parse_version("v3.33.0-0.dev-12-gabc-dirty") == Version{3, 33, 0});
  CHECK(parse_version("3.27") == Version{3, 27, 0});
  CHECK(parse_version("v3.9.10").value() < parse_version("3.10.0").value());
  for (const char* text : {"", "v", "master", "a1b2c3d4e5f6", "123456789", "3..1", "3.1.2.4"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_version(text));
  }
}

TEST_CASE("regular expressions are held to Go's syntax") {
  for (const char* pattern : {"^((en|wl)[opsx].*|tunl0$)", "(?i)a(?P<n>b)(?s-m:c)", "[]a][^-a-][[:^alpha:]\\d]",
                              "a{,}{x", "a{2,}?", "\\Q(\\E\\x41\\x{10FFFF}\\101\\0\\pL\\.\\b", "(|a)()",
                              "(a{100}){10}\\p{^Nd}", "(?<n>a)(?<n>b)", "\\p{Greek}", "\\pL{1000}", "\\\\C"}) {
    CAPTURE(pattern);
    CHECK(regexp_syntax_error(pattern).empty());
  }
  for (const char* pattern :
       {"(a",          "a)",  "[a",  "[]",   "*",   "(+)",   "a**",      "a{2,1}", "a{1001}",     "[z-a]",
        "[a-\\d]",     "\\1", "\\y", "\\x4", "a\\", "(?=a)", "(?<!a)b>", "(?i-)",  "[[:word2:]]", "(a{100}|b){11}",
        "\\p{Banana}", "a\\C"}) {
    CAPTURE(pattern);
    CHECK_FALSE(regexp_syntax_error(pattern).empty());
  }
  CHECK(regexp_syntax_error(std::string(16384, 'a')).empty());
  CHECK(regexp_syntax_error(std::string(16385, 'a')) == "it is longer than the limit of 16 KiB");
}

TEST_CASE("a kind is found by name, plural or alias in any letter case") {
  for (const char* text : {"IPPool", "ippool", "IPPOOLS", "pool"}) {
    CHECK(kind_named(text).name == "IPPool");
  }
  for (const Kind& kind : all_kinds()) {
    CHECK(&kind_named(kind.plural) == &kind);
  }
  CHECK_THROWS_WITH(kind_named("BGPPear"), "'BGPPear' is not a kind of Calico resource. Did you mean 'BGPPeer'?");
  CHECK_THROWS_WITH(kind_named("wep"), doctest::Contains("Use calicoctl"));
}

TEST_CASE("a valid name is safe in a URL and in an etcd key") {
  CHECK(is_valid_name("node.w-1.example.org"));
  CHECK(is_valid_name(std::string(253, 'a')));
  CHECK_FALSE(is_valid_name(std::string(254, 'a')));
  for (const char* name : {"", ".", "..", "a/b", "a?b", "a\n", "A", "a_b", "-a", "a-.b", "a%2f"}) {
    CAPTURE(name);
    CHECK_FALSE(is_valid_name(name));
  }
}
