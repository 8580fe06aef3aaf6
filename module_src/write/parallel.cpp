#include "write/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace tortie {
namespace {

constexpr size_t most_workers = 16;
/// Each worker opens a connection, which takes about as long as three requests.
constexpr size_t least_share = 4;

}  // namespace

void for_each_index(size_t count, const std::function<void(size_t index)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto serve = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(most_workers, count / least_share)) {
      others.emplace_back(serve);
    }
    serve();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

}  // namespace tortie
