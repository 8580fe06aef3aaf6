#include "inventory/pool_drift.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace {

// Ansible sends 26 or "26", so scalars are compared as text.
std::string scalar_text(const Json& value) {
  if (value.is_null()) {
    return "";
  }
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

/// Compares one wanted pool with the stored ones, and appends what is wrong.
class PoolComparison {
 public:
  PoolComparison(const Json& wanted, std::vector<PoolProblem>& problems)
      : wanted_(wanted),
        name_(wanted_text("name")),
        family_(wanted_text("ip_version") == "6" ? 6 : 4),
        problems_(problems) {
    if (name_.empty() || wanted_text("ip_version") != std::to_string(family_)) {
      throw Error(ErrorKind::invalid_argument, "pools: each needs a name, and an ip_version of 4 or 6.");
    }
  }

  void run(const Json& stored_pools) {
    const std::optional<Network> cidr = wanted_network("cidr");
    const std::optional<int64_t> block_size = wanted_block_size();
    for (const Json& pool : stored_pools) {
      if (text_at(pool, {"metadata", "name"}) == name_) {
        compare_with(dig(pool, {"spec"}), cidr, block_size);
        return;
      }
    }
    if (cidr && !stored_pools.is_null()) {
      check_new_pool(*cidr, stored_pools);
    }
  }

 private:
  [[nodiscard]] std::string wanted_text(std::string_view key) const { return scalar_text(dig(wanted_, {key})); }

  void report(std::string_view key, const std::string& stored, const std::string& text) {
    problems_.push_back(
        {name_, family_, std::string(key), wanted_text(key), stored, fmt::format("IPPool {}: {}.", name_, text)});
  }

  void report_drift(std::string_view key, std::string_view field, const std::string& stored) {
    report(key, stored,
           fmt::format("{} is {} in the cluster, but {} in the inventory", field, stored, wanted_text(key)));
  }

  std::optional<Network> wanted_network(std::string_view key) {
    const std::optional<Network> network = parse_network(trim(wanted_text(key)));
    if (network && network->address.family == family_) {
      return network->masked();
    }
    report(key, "", fmt::format("{} is not an IPv{} CIDR", quote(wanted_text(key)), family_));
    return std::nullopt;
  }

  std::optional<int64_t> wanted_block_size() {
    const int64_t longest = family_ == 4 ? 32 : 128;
    const int64_t shortest = longest - 12;
    const std::optional<int64_t> size = parse_integer(trim(wanted_text("block_size")));
    if (size && *size >= shortest && *size <= longest) {
      return size;
    }
    report("block_size", "",
           fmt::format("the block size {} is not a number from {} to {}", quote(wanted_text("block_size")), shortest,
                       longest));
    return std::nullopt;
  }

  // A field that is not stored has Calico's default.
  void compare_with(const Json& spec, const std::optional<Network>& cidr, std::optional<int64_t> block_size) {
    const std::optional<Network> stored_cidr = parse_network(text_at(spec, {"cidr"}));
    if (cidr && (!stored_cidr || stored_cidr->masked() != *cidr)) {
      report_drift("cidr", "cidr", text_at(spec, {"cidr"}));
    }
    int64_t stored_size = parse_integer(scalar_text(dig(spec, {"blockSize"}))).value_or(0);
    if (stored_size == 0) {
      stored_size = family_ == 4 ? 26 : 122;
    }
    if (block_size && *block_size != stored_size) {
      report_drift("block_size", "blockSize", std::to_string(stored_size));
    }
    compare_mode("ipip_mode", "ipipMode", spec);
    compare_mode("vxlan_mode", "vxlanMode", spec);
  }

  void compare_mode(std::string_view key, std::string_view field, const Json& spec) {
    const std::string stored = text_at(spec, {field}).empty() ? "Never" : text_at(spec, {field});
    if (!wanted_text(key).empty() && lower(stored) != lower(wanted_text(key))) {
      report_drift(key, field, stored);
    }
  }

  void check_new_pool(const Network& cidr, const Json& stored_pools) {
    const std::optional<Network> within = wanted_text("within").empty() ? std::nullopt : wanted_network("within");
    if (within && !within->contains(cidr)) {
      report("cidr", "", fmt::format("{} is not within the pod subnet {}", cidr.text(), within->text()));
    }
    for (const Json& pool : stored_pools) {
      const std::optional<Network> other = parse_network(text_at(pool, {"spec", "cidr"}));
      if (other && other->overlaps(cidr)) {
        const std::string& other_name = text_at(pool, {"metadata", "name"});
        report("name", other_name,
               fmt::format("it doesn't exist, and can't be created, because {} overlaps {} of IPPool {}", cidr.text(),
                           other->text(), other_name));
      }
    }
  }

  const Json& wanted_;
  std::string name_;
  int family_;
  std::vector<PoolProblem>& problems_;
};

}  // namespace

std::vector<PoolProblem> compare_pool(const Json& wanted, const Json& stored) {
  std::vector<PoolProblem> problems;
  PoolComparison(wanted, problems).run(stored);
  return problems;
}

}  // namespace tortie
