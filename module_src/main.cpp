// The only writer to standard output: one JSON object, on every path.

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "ansible/invocation.hpp"
#include "base/limits.hpp"
#include "inventory/variables.hpp"
#include "modules/help.hpp"
#include "modules/table.hpp"
#include "net/http.hpp"
#include "task/common_options.hpp"
#include "task/task.hpp"
#include "task/watchdog.hpp"

namespace tortie {
namespace {

/// Until the options have said what the timeout is.
constexpr double startup_seconds = 60;
constexpr int trace_verbosity = 4;

[[noreturn]] void print_and_exit(std::string_view line, int status) {
  const bool printed = std::fwrite(line.data(), 1, line.size(), stdout) == line.size() &&
                       std::fputc('\n', stdout) != EOF && std::fflush(stdout) == 0;
  // Another thread may be stuck in a library, so run no destructors.
  std::_Exit(printed ? status : EXIT_FAILURE);
}

const Module* find_module(std::string_view name) {
  const auto found = std::ranges::find(all_modules(), name, &Module::name);
  return found == all_modules().end() ? nullptr : &*found;
}

void tune_memory() {
#ifdef __GLIBC__
  // Threads otherwise reserve address space by the tens of megabytes, which a memory cap counts.
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, limits::mebibyte);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  // Keep the memory of one page of a list for the next.
  mallopt(M_MMAP_THRESHOLD, 4 * limits::mebibyte);
  mallopt(M_TRIM_THRESHOLD, 16 * limits::mebibyte);
#endif
}

/// One module run, which either the main thread or the watchdog brings to its end.
class Run {
 public:
  [[noreturn]] void execute(const std::string& program, const std::string& arguments_path) {
    try {
      start_network();
      journal_.doing("reading the arguments");
      Invocation invocation = read_invocation(arguments_path);
      tracing_ = invocation.verbosity >= trace_verbosity;
      const Module& module = chosen_module(invocation.module, program);
      if (module.prepare != nullptr) {
        module.prepare(invocation.options);
      }
      ModuleOptions options = read_module_options(module, std::move(invocation.options), journal_);
      const Deadline deadline(options.values["timeout"].get<double>());
      watchdog_.watch(deadline);
      Task task(std::move(options), {invocation.check_mode, invocation.diff}, deadline, result_, journal_);
      task.login = std::move(invocation.login);
      module.run(task);
      end(std::nullopt);
    } catch (const Error& error) {
      end(error);
    } catch (const std::bad_alloc&) {
      end(Error(ErrorKind::internal, "out of memory. Give the task more, or ask for less at once."));
    } catch (const std::exception& error) {
      end(Error(ErrorKind::internal,
                fmt::format("unexpected failure: {}. Please report this as a bug in Tortie.", excerpt(error.what()))));
    }
  }

 private:
  static const Module& chosen_module(const std::string& named, const std::string& program) {
    for (const std::string& name : {named, program}) {
      if (const Module* module = find_module(name)) {
        return *module;
      }
    }
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("{} is not a module. Run it by a module's name, or set _ansible_module_name; --help lists them.",
                    quote(named.empty() ? program : named)));
  }

  [[noreturn]] void end(std::optional<Error> failure) {
    // Never unlocked: whichever thread comes second waits here for the exit.
    ending_.lock();
    if (const char* signal = watchdog_.signal(); failure && signal != nullptr) {
      failure = Error(ErrorKind::timeout,
                      fmt::format("stopped by {} before the task was done. Running it again is safe. Last seen: {}",
                                  signal, failure->what()));
    }
    if (failure) {
      result_.fail(*failure);
    }
    if (tracing_) {
      result_.set("trace", journal_.traced());
    }
    result_.set("elapsed", std::round(startup_.elapsed() * 1000) / 1000);
    print_and_exit(to_text(result_.finish(journal_)), failure ? EXIT_FAILURE : EXIT_SUCCESS);
  }

  const Deadline startup_{startup_seconds};
  Journal journal_;
  Result result_;
  std::atomic<bool> tracing_ = false;
  std::mutex ending_;
  Watchdog watchdog_{
      startup_, [this] {
        end(Error(ErrorKind::timeout, fmt::format("timed out while {}. Check what it is blocked on, or raise timeout.",
                                                  journal_.activity())));
      }};
};

[[noreturn]] void run_program(const Strings& arguments) {
  const std::string program = module_named_by(arguments.empty() ? "" : arguments.front());
  const std::string first = arguments.size() == 2 ? arguments[1] : "";
  if (first == "--version") {
    start_network();
    print_and_exit(fmt::format("tortie {} ({})", TORTIE_VERSION, network_versions()), EXIT_SUCCESS);
  }
  if (first == "--describe") {
    print_and_exit(to_text(describe_modules()), EXIT_SUCCESS);
  }
  if (first == "--variables") {
    print_and_exit(to_text(describe_variables()), EXIT_SUCCESS);
  }
  if (first.empty() || (first.starts_with('-') && first != "-")) {
    constexpr int misuse = 2;
    print_and_exit(usage(find_module(program)), first == "--help" || first == "-h" ? EXIT_SUCCESS : misuse);
  }
  tune_memory();
  Run().execute(program, first);
}

}  // namespace
}  // namespace tortie

int main(int argc, char** argv) { tortie::run_program({argv, argv + argc}); }
