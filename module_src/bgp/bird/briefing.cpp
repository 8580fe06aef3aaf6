#include "bgp/bird/briefing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ansible/parcel.hpp"

namespace tortie::bird {
namespace {

Error bad_briefing(std::string_view problem) {
  return {ErrorKind::invalid_argument, fmt::format("briefing: {}. Call this module through its role.", problem)};
}

template <typename Enum>
Enum numbered(const Json& number, Enum last) {
  if (!number.is_number_unsigned() || number > static_cast<int>(last)) {
    throw bad_briefing("it has a choice that this release doesn't know");
  }
  return number.get<Enum>();
}

size_t whole_number(const Json& number) {
  if (!number.is_number_unsigned()) {
    throw bad_briefing("a count in it is no whole number");
  }
  return number.get<size_t>();
}

Briefing briefing_from(const Json& all, const std::string& host) {
  const Json& own = dig(all, {"hosts", host});
  if (own.is_null()) {
    throw bad_briefing(fmt::format("it has nothing for host {}", quote(host)));
  }
  const Json& row = all.at("terms").at(whole_number(own.at(1)));
  Briefing::Terms terms{.socket_dir = row.at(0).get<std::string>(),
                        .demand = {.level = numbered(row.at(1), Demand::Level::exact),
                                   .ignored = row.at(2).get<Strings>(),
                                   .ignores_isolation = row.at(3).get<bool>()},
                        .timeout = row.at(4).get<double>(),
                        .max_listed = whole_number(row.at(5))};
  return {.aim = numbered(all.at("aim"), Briefing::Aim::wait),
          .hosts = {{host, {own.at(0).get<std::string>(), std::move(terms)}}},
          .started = all.at("started").get<double>(),
          .round_end = all.at("round_end").get<double>(),
          .unread = all.at("unread").get<std::string>()};
}

}  // namespace

std::string write_briefing(const Briefing& briefing) {
  Json distinct = Json::array();
  std::map<Json, size_t> numbers;
  Json hosts = Json::object();
  for (const auto& [name, host] : briefing.hosts) {
    const auto& [socket_dir, demand, timeout, max_listed] = host.terms;
    Json row = Json::array({socket_dir, demand.level, demand.ignored, demand.ignores_isolation, timeout, max_listed});
    const auto [known, is_new] = numbers.emplace(row, distinct.size());
    if (is_new) {
      distinct.push_back(std::move(row));
    }
    hosts[name] = Json::array({host.node, known->second});
  }
  return as_parcel({{"aim", briefing.aim},
                    {"hosts", std::move(hosts)},
                    {"terms", std::move(distinct)},
                    {"started", briefing.started},
                    {"round_end", briefing.round_end},
                    {"unread", briefing.unread}});
}

Briefing read_briefing(std::string_view text, const std::string& host) {
  try {
    return briefing_from(open_parcel(text, "briefing"), host);
  } catch (const Json::exception&) {
    throw bad_briefing("a part of it is missing or has the wrong type");
  }
}

Turn turn_at(double now, const Briefing& briefing, const Briefing::Terms& terms) {
  // Another round needs time for its read.
  constexpr double shortest_round = 5;
  const double deadline = briefing.started + terms.timeout;
  const bool is_last = std::max(now, briefing.round_end) + shortest_round > deadline;
  return {std::max(0.0, (is_last ? deadline : briefing.round_end) - now), is_last};
}

}  // namespace tortie::bird
