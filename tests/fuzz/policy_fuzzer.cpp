#include "../unit/support/memory_datastore.hpp"
#include "base/documents.hpp"
#include "fuzz.hpp"
#include "policy/flows.hpp"

// A list of stored objects, of any shape.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  try {
    MemoryDatastore store(parse_json(fuzz::as_text(data, size), {"the objects", ErrorKind::invalid_argument}));
    policy::Stock stock(store);
    const policy::History history(stock, {});
    policy::Ruleset rules(history);
    for (const policy::Direction way : policy::directions) {
      const policy::Flow flow{"a", {way, 4, policy::tcp, 80}, *parse_address("192.0.2.9")};
      const policy::Answer answer = policy::answer(rules, {flow}).front();
      fuzz::require(!text_at(answer.decided_by, {"msg"}).empty(), "every answer has its reason");
    }
  } catch (const Error& error) {
    fuzz::require(error.kind() != ErrorKind::internal, "bad objects are refused by name");
  }
  return 0;
}
