#include <string>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "calico/values/selector.hpp"
#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tortie;
  const std::string_view text = fuzz::as_text(data, size);
  if (!selector_error(text).empty() || trim(text).empty()) {
    return 0;
  }
  const std::string negation = "!(" + std::string(text) + ")";
  if (const std::string error = selector_error(negation); !error.empty()) {
    fuzz::require(contains(error, "the limit"), "a selector stays valid in parentheses");
    return 0;
  }
  static const Json label_sets = Json::parse(R"([null, {}, {"a": "b"}, {"a": "", "rack": "r1", "in": "x"}, {"a": 1}])");
  const Selector selector(text);
  const Selector opposite(negation);
  for (const Json& labels : label_sets) {
    fuzz::require(selector.matches(labels) != opposite.matches(labels), "! inverts a selector");
  }
  return 0;
}
