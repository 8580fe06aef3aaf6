#include "task/task.hpp"

#include "support/bare_host.hpp"

namespace tortie {
namespace {

struct TaskHost : BareHost {
  Task start(const Json& arguments) {
    ModuleOptions options = read_module_options({}, arguments, journal);
    const Deadline deadline(options.values["timeout"].get<double>());
    return {std::move(options), {}, deadline, result, journal};
  }

  Result result;
};

}  // namespace

TEST_CASE_FIXTURE(TaskHost, "a module may lengthen only a deadline that the user did not choose") {
  const auto seconds_after_allowing = [&](const Json& arguments, double seconds) {
    const Task task = start(arguments);
    const Deadline inner = task.deadline.within(1000);
    task.allow(seconds);
    return doctest::Approx(inner.remaining()).epsilon(0.2);
  };
  CHECK(seconds_after_allowing(Json::object(), 600) == 600);
  CHECK(seconds_after_allowing(Json::object(), 5) == 60);
  CHECK(seconds_after_allowing({{"timeout", 60}}, 600) == 60);
  CHECK(seconds_after_allowing({{"connection", {{"timeout", 60}}}}, 600) == 60);
}

TEST_CASE_FIXTURE(TaskHost, "a task looks at a connection without adopting it, and adopts one whole") {
  Task task = start({{"host", "first.test"}, {"api_key", secret}, {"request_timeout", 3}});
  CHECK(task.resolve({{"host", "other.test"}}).token.empty());
  CHECK(task.connection().token == secret);
  check_failure([&] { task.use_connection({{"hots", "x"}}); }, ErrorKind::invalid_argument, {"Did you mean 'host'"});
  task.use_connection({{"etcd_endpoints", "second.test"}});
  CHECK(task.connection().type == DatastoreType::etcdv3);
  CHECK(task.connection().request_timeout == 3);
  CHECK(text_at(result.finish(journal), {"connection", "endpoint"}) == "https://second.test");
}

TEST_CASE_FIXTURE(TaskHost, "each write in doubt is reported until its own answer comes") {
  for (const char* write : {"a", "b", "c"}) {
    result.suppose({{"changed", true}, {"outcomes", Strings{write}}}, write);
  }
  result.suppose(Json::object(), "b");
  CHECK(to_text(result.finish(journal)) == R"({"changed":true,"outcomes":["a","c"]})");
}

}  // namespace tortie
