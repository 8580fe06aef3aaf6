#include <doctest/doctest.h>

#include "base/encoding.hpp"
#include "base/file.hpp"
#include "base/journal.hpp"
#include "base/text.hpp"

namespace tortie {

TEST_CASE("near names find typos, other case and the qualified form of a host") {
  const Strings names{"rr1.example.org", "worker-1", "worker-2", "cp1"};
  CHECK(near_names("rr1", names) == Strings{"rr1.example.org"});
  CHECK(near_names("CP1", names) == Strings{"cp1"});
  CHECK(near_names("wroker-1", names).front() == "worker-1");
  CHECK(near_names("database", names).empty());
  CHECK(did_you_mean("cp2", names) == " Did you mean 'cp1'?");
}

TEST_CASE("JSON text is compact, keeps UTF-8 and replaces what is not") {
  CHECK(to_text({{"a", {"\"é\n", "x\xff", 1}}}) == "{\"a\":[\"\\\"é\\n\",\"x\xef\xbf\xbd\",1]}");
}

TEST_CASE("text for a message stays on one line and whole UTF-8") {
  CHECK(quote("a\nb\x1b") == "'a\\nb\\x1b'");
  CHECK(excerpt(" a\r\nb ") == "a  b");
  CHECK(excerpt("a\xc3\xa9z", 2) == "a...");
}

TEST_CASE("an integer is all digits") {
  CHECK(parse_integer("+26") == 26);
  CHECK(parse_integer("-1") == -1);
  for (const char* bad : {"", "+", "+-1", "1.0", "1 ", "0x10", "99999999999999999999"}) {
    CHECK_FALSE(parse_integer(bad));
  }
}

TEST_CASE("base64 survives a round trip at every length, and refuses what is not base64") {
  std::string bytes;
  for (int length = 0; length < 70; ++length) {
    CHECK(from_base64(to_base64(bytes)) == bytes);
    bytes += static_cast<char>(length * 37);
  }
  CHECK(from_base64("aG\r\n k") == "hi");
  CHECK(from_base64("-_8") == "\xfb\xff");
  CHECK_FALSE(from_base64("a"));
  CHECK_FALSE(from_base64("a*bc"));
  CHECK_FALSE(from_base64("aQ==aQ=="));
}

TEST_CASE("a BOM says how text is encoded") {
  using namespace std::string_view_literals;
  CHECK(to_utf8("\xef\xbb\xbfhi") == "hi");
  CHECK(to_utf8("\xff\xfeh\0\xe9\0"sv) == "h\xc3\xa9");
  CHECK(to_utf8("\xfe\xff\0h\xd8\x3d\xde\x00"sv) == "h\xf0\x9f\x98\x80");
  CHECK_FALSE(to_utf8("\xff\xfeh"));
}

TEST_CASE("a relative path is seen from the file that names it") {
  CHECK(beside("/a/config", "ca.crt") == "/a/ca.crt");
  CHECK(beside("/a/config", "/b/ca.crt") == "/b/ca.crt");
  CHECK(beside("config", "ca.crt") == "ca.crt");
}

TEST_CASE("a secret is masked whole, even when it contains another") {
  Journal journal;
  journal.keep_secret("pass");
  journal.keep_secret("password1");
  journal.keep_secret("");
  CHECK(journal.redact("password1 or pass") == "******** or ********");
}

}  // namespace tortie
