#include "datastore/kubernetes/protobuf.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  Json decoded;
  try {
    decoded = from_kubernetes_protobuf(fuzz::as_text(data, size), {"The reply", ErrorKind::protocol});
  } catch (const Error&) {
    return 0;
  }
  fuzz::require(decoded["kind"] == "Status" || decoded["items"].is_array(), "a list has items");
  fuzz::require(Json::accept(to_text(decoded)), "any bytes print as valid JSON");
  return 0;
}
