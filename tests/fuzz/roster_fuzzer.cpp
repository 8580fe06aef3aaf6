#include "bgp/bird/expectation.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  bird::Roster roster;
  try {
    roster = bird::read_roster(fuzz::as_text(data, size));
  } catch (const Error& error) {
    fuzz::require(error.kind() == ErrorKind::invalid_argument, "a bad expectation is an invalid argument");
    return 0;
  }
  const std::string text = bird::write_roster(roster);
  fuzz::require(bird::write_roster(bird::read_roster(text)) == text, "what is written reads back the same");
  for (const bird::Roster::Member& member : roster.members) {
    fuzz::require(bird::expect(roster, &member).node == member.name, "every member has an expectation");
  }
  return 0;
}
