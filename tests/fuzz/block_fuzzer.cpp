#include <algorithm>

#include "base/documents.hpp"
#include "fuzz.hpp"
#include "ipam/block.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  Json spec;
  ipam::Block before;
  try {
    spec = parse_json(fuzz::as_text(data, size), {"the block", ErrorKind::protocol});
    before = ipam::parse_block(spec);
  } catch (const Error& error) {
    fuzz::require(error.kind() == ErrorKind::protocol, "a bad block is damaged");
    return 0;
  }
  if (!before.allocations.empty()) {
    ipam::free_ordinals(spec, std::array{before.allocations.front().ordinal});
    fuzz::require(std::ranges::equal(ipam::parse_block(spec).allocations, std::span(before.allocations).subspan(1),
                                     &ipam::Allocation::is_same),
                  "a release leaves the other allocations as they were");
  }
  return 0;
}
