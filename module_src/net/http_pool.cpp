#include "net/http_pool.hpp"

#include <algorithm>

namespace tortie {

HttpPool::HttpPool(HttpSettings settings, Deadline deadline, Journal& journal)
    : context_(std::make_shared<HttpContext>(std::move(settings))), deadline_(std::move(deadline)), journal_(journal) {}

HttpPool::Lease HttpPool::lease() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    idle_.emplace_front(context_, deadline_, journal_);
  }
  const auto place = idle_.begin();
  lent_.splice(lent_.begin(), idle_, place);
  return {&*place, [this, place](HttpClient* client) {
            const std::scoped_lock returning(mutex_);
            // One that an exception left with requests under way is of no use to the next borrower.
            if (client->busy()) {
              lent_.erase(place);
            } else {
              idle_.splice(idle_.begin(), lent_, place);
            }
          }};
}

Json HttpPool::certificates() const {
  const TlsIdentity* ours = identity();
  Json all = ours == nullptr ? Json::array() : ours->report();
  const std::scoped_lock lock(mutex_);
  for (const HttpClient& client : idle_) {
    for (const Json& certificate : client.certificates()) {
      if (std::find(all.begin(), all.end(), certificate) == all.end()) {
        all.push_back(certificate);
      }
    }
  }
  return all;
}

}  // namespace tortie
