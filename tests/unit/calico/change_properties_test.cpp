// Seeded properties, on objects drawn from the field tables themselves.

#include <doctest/doctest.h>

#include <random>
#include <set>

#include "calico/change.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/resource.hpp"
#include "calico/schema/field.hpp"
#include "calico/standalone_check.hpp"

using namespace tortie;

namespace change_properties_test {

class Objects {
 public:
  explicit Objects(unsigned seed) : random_(seed) {}

  /// With `wild`, one value in four is of any type at all, as a stored object's may be.
  Json next(const Kind& kind, bool wild) {
    wild_ = wild;
    const Json labels = {{pick({"a", "b"}).get<std::string>(), pick({"x", "", 1, nullptr})}};
    return {{"kind", kind.name},
            {"metadata", {{"name", "default"}, {"labels", labels}}},
            {"spec", members(kind.rules->fields)}};
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  Json pick(const Json::array_t& values) { return values[below(values.size())]; }

  Json members(std::span<const Field> fields) {
    Json object = Json::object();
    for (size_t count = below(4); count > 0 && !fields.empty(); --count) {
      const Field& field = fields[below(fields.size())];
      Json& value = object[std::string(field.name)];
      if (wild_ && below(4) == 0) {
        value = pick({1.5, "x", true, -1, Json::array({nullptr}), Json::object({{"future", nullptr}})});
      } else if (below(8) > 0) {
        value = field.is_list ? Json(Json::array_t(below(2), item(field))) : item(field);
      }
    }
    return object;
  }

  Json item(const Field& field) {
    switch (field.type) {
      case FieldType::boolean:
        return pick({true, false, "no"});
      case FieldType::duration:
        return pick({"0", "120s", "1.5h"});
      case FieldType::as_number:
        return pick({0, 65001, "1.10"});
      case FieldType::text_map:
        return {{"eth0", pick({"tcp", nullptr})}};
      case FieldType::object:
        return members(field.members);
      case FieldType::text:
        return text(field);
      default:
        return pick({0, 26, "26", "122"});
    }
  }

  Json text(const Field& field) {
    if (const Strings choices = split(field.choices, ' '); !choices.empty()) {
      return choices[below(choices.size())];
    }
    return field.is_address ? pick({"192.0.2.1", "10.0.0.0/8", "FD00:0::/64", "FD00::1"}) : pick({"", "a", "all()"});
  }

  std::mt19937 random_;
  bool wild_ = false;
};

template <typename Property>
void for_each_writable_kind(const Property& property) {
  for (const Kind& kind : all_kinds()) {
    if (kind.writable()) {
      Objects objects(20240611);
      property(kind, objects);
    }
  }
}

TEST_CASE("merging twice equals merging once") {
  for_each_writable_kind([](const Kind& kind, Objects& objects) {
    size_t merged = 0;
    for (int turn = 0; turn < 200; ++turn) {
      const Json definition = objects.next(kind, false);
      const Json stored = objects.next(kind, true);
      const State state = turn % 4 == 0 ? State::replaced : State::present;
      for (const Change& change : read_definitions({definition}, state, UnknownFields::refuse).changes) {
        INFO(to_text(definition), " onto ", to_text(stored));
        const Json once = apply_change(change, stored);
        REQUIRE(to_text(apply_change(change, once)) == to_text(once));
        ++merged;
      }
    }
    CHECK(merged > 50);
  });
}

TEST_CASE("normalising is stable, and showing or writing an object does not change what it is") {
  for_each_writable_kind([](const Kind& kind, Objects& objects) {
    for (int turn = 0; turn < 200; ++turn) {
      Json stored = objects.next(kind, true);
      INFO(to_text(stored));
      const Json normalised = comparable(kind, stored);
      REQUIRE(to_text(comparable(kind, normalised)) == to_text(normalised));
      REQUIRE(comparable(kind, as_shown(kind, stored)) == normalised);
      stored["spec"] = as_written(kind, stored["spec"]);
      REQUIRE(comparable(kind, stored) == normalised);
    }
  });
}

TEST_CASE("a check without a cluster takes any definition, and loses none of its problems") {
  for_each_writable_kind([](const Kind& kind, Objects& objects) {
    for (int turn = 0; turn < 100; ++turn) {
      Json definition = objects.next(kind, true);
      if (turn % 20 == 0) {
        definition[turn % 40 == 0 ? "spec" : "metadata"] = turn % 3 == 0 ? Json::array({1}) : Json("x");
      }
      INFO(to_text(definition));
      Definitions read =
          read_definitions({definition}, turn % 3 == 0 ? State::patched : State::present, UnknownFields::refuse);
      const size_t known = read.problems.size();
      REQUIRE(check_standalone(std::move(read), oldest_release + turn % 7).size() >= known);
    }
  });
}

void check_table(std::span<const Field> fields) {
  std::set<std::string> names;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    CAPTURE(field.name);
    if (!names.insert(lower(field.name)).second) {
      const Field& older = fields[i - 1];
      CHECK(older.name == field.name);
      CHECK(older.last_release + 1 == field.first_release);
      CHECK((older.type == field.type && older.is_list == field.is_list && older.zero == field.zero));
    }
    check_table(field.members);
  }
}

TEST_CASE("the rows of one field are neighbours of one type, for consecutive releases") {
  for_each_writable_kind([](const Kind& kind, Objects& /*objects*/) {
    CHECK_FALSE(kind.rules->fields.empty());
    check_table(kind.rules->fields);
  });
}

}  // namespace change_properties_test
