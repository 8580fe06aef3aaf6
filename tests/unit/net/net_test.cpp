#include <doctest/doctest.h>

#include "net/process.hpp"
#include "net/retry.hpp"
#include "net/search_list.hpp"
#include "net/url.hpp"

namespace tortie {
namespace {

Url url_of(std::string_view text) { return parse_url(text, {"host", ErrorKind::config}); }

}  // namespace

TEST_CASE("addresses are read as people and installers write them") {
  CHECK(url_of("https://[127.0.0.1]:443").text() == "https://127.0.0.1:443");
  CHECK(url_of("https://[::1]:2379/").text() == "https://[::1]:2379");
  CHECK(url_of(" localhost:2379\r").text() == "https://localhost:2379");
  CHECK(url_of("HTTP://localhost/k8s/clusters/c-1/").text() == "http://localhost/k8s/clusters/c-1");
}

TEST_CASE("a name is searched for in the order of the system's resolver") {
  CHECK(search_names("etcd", {"a.test", "b.test."}, 1) == Strings{"etcd.a.test.", "etcd.b.test.", "etcd."});
  CHECK(search_names("etcd", {".", "a.test"}, 1) == Strings{"etcd.", "etcd.a.test."});
  CHECK(search_names("etcd.x", {"a.test"}, 1) == Strings{"etcd.x.", "etcd.x.a.test."});
  CHECK(search_names("etcd.x", {"a.test"}, 2) == Strings{"etcd.x.a.test.", "etcd.x."});
  CHECK(search_names("etcd.", {"a.test"}, 1) == Strings{"etcd."});
}

TEST_CASE("a malformed address is refused") {
  for (const char* bad :
       {"", "https://", "https:///a", "https//a:1", "ftp://a", "https://a:99999", "https://a:x",
        "https://a:", "https://a b", "https://a\nb", "https://::1:2379", "https://127.1", "https://0127.0.0.1",
        "https://a?x", "https://a;https://b", "https://https://a", "https://{{x}}:1"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(url_of(bad), Error);
  }
  CHECK_THROWS_WITH(
      url_of("https://me:hunter2@a"),
      "host is malformed: it may hold no user, password, query or fragment. Write it as https://HOST:PORT.");
}

TEST_CASE("a proxy is shown without its password") {
  const Proxy proxy = parse_proxy("socks5://me:a%40b@localhost:1080", {"proxy", ErrorKind::config});
  CHECK(proxy.shown == "socks5://localhost:1080");
  CHECK(proxy.password == "a@b");
  CHECK(proxy.url.starts_with("socks5h://me:"));
}

TEST_CASE("backoff grows to a cap, stays short for conflicts, and obeys Retry-After") {
  const Error down(ErrorKind::connect, "");
  CHECK(backoff_seconds(down, 1, 0) == doctest::Approx(0.025));
  CHECK(backoff_seconds(down, 3, 1) == doctest::Approx(0.2));
  CHECK(backoff_seconds(down, 5000, 1) == doctest::Approx(1));
  CHECK(backoff_seconds({ErrorKind::conflict, ""}, 5000, 1) == doctest::Approx(0.2));
  CHECK(backoff_seconds({ErrorKind::unavailable, "", 2}, 1, 0) > 2);
}

TEST_CASE("an attempt that the deadline cuts short does not hide the real cause") {
  const Deadline deadline(60);
  int attempts = 0;
  const auto attempt = [&] {
    if (++attempts == 1) {
      throw Error(ErrorKind::connect, "refused");
    }
    deadline.cancel();
    throw Error(ErrorKind::timeout, "out of time");
  };
  CHECK_THROWS_WITH(retrying(deadline, attempt), doctest::Contains("refused (2 attempts"));
}

TEST_CASE("cancelling a deadline ends those made from it, and not the reverse") {
  const Deadline outer(60);
  const Deadline first = outer.within(600);
  const Deadline second = outer.within(30);
  CHECK(first.remaining() <= 60);
  first.cancel();
  CHECK_FALSE(second.expired());
  outer.cancel();
  CHECK(second.expired());
}

TEST_CASE("a program gets its arguments as text, and is stopped at the deadline") {
  const ProcessOutput run =
      run_process({"sh", "-c", "printf %s \"$1$X\"; echo no >&2; exit 3", "sh", "$(id) "}, {"X=y"}, Deadline(60));
  CHECK(run.output == "$(id) y");
  CHECK(run.errors == "no\n");
  CHECK(run.status == 3);
  CHECK(run_process({"sleep", "600"}, {}, Deadline(0.05)).end == ProcessOutput::End::timed_out);
  CHECK(run_process({"/no/such/program"}, {}, Deadline(60)).end == ProcessOutput::End::not_started);
}

}  // namespace tortie
