#include <array>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array ip_reservation{
    address("reservedCIDRs", text_rule::address).set().until(32),
    address("reservedCIDRs", text_rule::address_with_prefix).set().since(33),
};

}  // namespace
}  // namespace row

namespace {

constexpr WriteRules ip_reservation_rules{
    .fields = row::ip_reservation,
};

}  // namespace

constinit const Kind kinds::ip_reservation{
    .name = "IPReservation",
    .plural = "ipreservations",
    .aliases = "reservation reservations",
    .rules = &ip_reservation_rules,
};

}  // namespace tortie
