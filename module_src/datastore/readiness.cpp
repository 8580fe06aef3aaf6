#include "datastore/readiness.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "datastore/etcd/gateway.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

/// Once the verdict is in, how long endpoints that haven't answered at all still get, so that the report is fair to
/// them.
constexpr double straggler_seconds = 1;

/// Probes one endpoint on a thread of its own.
struct Prober {
  enum class Stage { first_attempt, retrying, ready, hopeless };

  void run(const Connection& connection, const Deadline& deadline, Journal& journal) {
    std::unique_ptr<Datastore> store;
    try {
      store = open_datastore(connection, deadline, journal);
      retrying(deadline, [&] { attempt(*store); });
    } catch (const Error& error) {
      failure = error;
    } catch (const std::exception&) {
      failure = Error(ErrorKind::internal, "the probe failed unexpectedly. Please report this.");
    }
    certificates = store ? store->certificates() : Json::array();
    stage = failure ? Stage::hopeless : Stage::ready;
  }

  void attempt(Datastore& store) {
    try {
      store.probe();
    } catch (const Error&) {
      stage = Stage::retrying;
      throw;
    }
  }

  std::atomic<Stage> stage = Stage::first_attempt;
  std::optional<Error> failure;
  Json certificates;
  std::jthread thread;
};

}  // namespace

std::optional<ErrorKind> Readiness::shortfall() const {
  size_t ready = 0;
  std::optional<ErrorKind> kind;
  for (const auto& [url, failure] : endpoints) {
    if (!failure) {
      ++ready;
    } else if (!kind || (is_transient(*kind) && !is_transient(failure->kind()))) {
      // A cause that waiting can't cure comes first.
      kind = failure->kind();
    }
  }
  return ready < needed ? kind : std::nullopt;
}

Readiness wait_for_endpoints(const Connection& connection, Quorum quorum, const Deadline& deadline, Journal& journal) {
  const std::vector<Url> urls = retrying(deadline, [&] { return etcd_endpoints_of(connection, deadline); });
  Readiness readiness{.needed =
                          quorum == Quorum::all ? urls.size() : (quorum == Quorum::any ? 1 : urls.size() / 2 + 1)};

  const Deadline probing = deadline.within(deadline.remaining());
  std::vector<Prober> probers(urls.size());
  for (size_t index = 0; index < urls.size(); ++index) {
    Connection single = connection;
    single.endpoints = {urls[index]};
    single.discovery_domain.clear();
    probers[index].thread = std::jthread(&Prober::run, &probers[index], std::move(single), probing, std::ref(journal));
  }
  const auto count = [&](Prober::Stage stage) {
    return static_cast<size_t>(
        std::ranges::count_if(probers, [&](const Prober& prober) { return prober.stage == stage; }));
  };
  const auto undecided = [&] {
    return count(Prober::Stage::ready) < readiness.needed &&
           urls.size() - count(Prober::Stage::hopeless) >= readiness.needed;
  };
  constexpr double tick = 0.005;
  while (undecided() && probing.sleep(tick)) {
  }
  for (const Deadline grace = probing.within(straggler_seconds);
       count(Prober::Stage::first_attempt) > 0 && grace.sleep(tick);) {
  }
  probing.cancel();

  for (size_t index = 0; index < urls.size(); ++index) {
    probers[index].thread.join();
    readiness.endpoints.push_back({urls[index].text(), probers[index].failure});
    for (const Json& certificate : probers[index].certificates) {
      if (std::find(readiness.certificates.begin(), readiness.certificates.end(), certificate) ==
          readiness.certificates.end()) {
        readiness.certificates.push_back(certificate);
      }
    }
  }
  return readiness;
}

}  // namespace tortie
