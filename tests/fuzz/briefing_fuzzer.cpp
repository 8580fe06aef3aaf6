#include "bgp/bird/briefing.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  bird::Briefing briefing;
  try {
    briefing = bird::read_briefing(fuzz::as_text(data, size), "w1");
  } catch (const Error& error) {
    fuzz::require(error.kind() == ErrorKind::invalid_argument, "a bad briefing is an invalid argument");
    return 0;
  }
  fuzz::require(briefing.hosts.size() == 1 && briefing.hosts.contains("w1"), "it has the host that was asked for");
  return 0;
}
