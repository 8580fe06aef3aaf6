#pragma once

#include "policy/needs.hpp"

namespace tortie::policy {

/// The neighbour discovery that the IPv6 flows among `needs` rest on. Unlike ARP, it is subject to policy.
std::vector<Need> discovery_for(const std::vector<Need>& needs);

}  // namespace tortie::policy
