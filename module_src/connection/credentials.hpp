#pragma once

#include "base/deadline.hpp"
#include "base/journal.hpp"
#include "connection/connection.hpp"

namespace tortie {

/// Runs the connection's exec plugin, if it has one, and returns the connection with the credentials that it printed.
Connection with_plugin_credentials(Connection connection, const Deadline& deadline, Journal& journal);

/// "The token ... expired at ...", when it is a JWT that has. Otherwise "".
std::string token_expiry_problem(const Connection& connection);

}  // namespace tortie
