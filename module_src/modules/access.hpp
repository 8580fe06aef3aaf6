#pragma once

#include "ansible/options.hpp"
#include "guard/openings.hpp"
#include "task/task.hpp"

namespace tortie {

Option keep_open_option();
Option ssh_option();

/// What those two options say, if the module has them. Throws `invalid_argument`.
guard::Access access_of(const Task& task);

/// For a task that knows the inventory: this run's ssh reaches those Nodes on that port, whichever its own session has.
void note_login(Task& task, uint16_t port, const Strings& nodes);

/// Adds what the task's connection tells: Calico's etcd, and this run's ssh unless `given` has its own.
guard::Access completed(guard::Access given, Task& task);

/// Readers for the keys of a list's item, whose refusals name it: `where` is such as "flows[2]".
namespace item {

int protocol(const Json& item, std::string_view where);
/// 0 for a protocol without ports.
uint16_t port(const Json& item, int protocol, std::string_view where);
std::optional<Network> network(const Json& item, std::string_view key, std::string_view where);
std::optional<Address> address(const Json& item, std::string_view key, std::string_view where);

}  // namespace item

}  // namespace tortie
