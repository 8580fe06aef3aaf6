#include "doctor/sessions.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  doctor::Sighting seen;
  try {
    seen = doctor::read_sighting(fuzz::as_text(data, size));
  } catch (const Error& error) {
    fuzz::require(error.kind() == ErrorKind::invalid_argument, "a bad sighting is an invalid argument");
    return 0;
  }
  const doctor::Entries entries = doctor::describe_sessions({seen}, [] { return nullptr; });
  fuzz::require(entries.size() > (seen.outages.empty() ? 0U : 1U), "an outage has an entry, beside the host's own");
  return 0;
}
