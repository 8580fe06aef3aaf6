#pragma once

#include <map>
#include <optional>
#include <span>

#include "calico/kinds/kinds.hpp"
#include "calico/schema/field.hpp"
#include "calico/schema/normalise.hpp"
#include "calico/schema/relations.hpp"

namespace tortie {

/// The other objects, as they will be by the time that one is written. Each is read when a rule first asks for it.
class Neighbours {
 public:
  virtual ~Neighbours() = default;

  virtual bool exists(const Ref& ref) = 0;
  /// The v3 resources of a kind, by their Ref's label.
  virtual const std::map<std::string, Json>& all(const Kind& kind) = 0;
  /// The CIDRs of the IPAM blocks.
  virtual const Strings& ipam_blocks() = 0;
};

/// The part of a kind's record that writing needs. A step that is left null does nothing.
struct WriteRules {
  /// The members of `spec`.
  std::span<const Field> fields;
  Addresses stored_addresses = Addresses::as_typed;

  /// Defaults for `spec` that Calico fills in on reading, and those that it adds on writing.
  void (*read_defaults)(Json& spec) = nullptr;
  void (*write_defaults)(Json& spec) = nullptr;

  /// Sees a coerced definition before it is normalised, and may edit it.
  void (*read_definition)(Json& definition, Problems& problems) = nullptr;
  /// Puts back what no change may take from the stored resource.
  void (*keep_stored)(const Json& stored, Json& desired) = nullptr;

  /// The rules between the fields of a normalised `spec`.
  void (*check_fields)(const std::string& name, const Relations& spec) = nullptr;
  /// Those between a resource and what it was.
  void (*check_update)(const Json& desired, const Json& stored, Problems& problems) = nullptr;
  /// Those between a resource that is about to be written and other objects.
  void (*check_neighbours)(const Json& desired, const std::optional<Json>& stored, Neighbours& neighbours,
                           Problems& problems) = nullptr;

  /// The objects that a resource names, which should exist for as long as it does.
  std::vector<Ref> (*references)(const Json& resource) = nullptr;

  /// Why we don't create one, and what to do when it is missing. Empty where we do.
  std::string_view why_not_created = {};
  std::string_view when_missing = {};
  /// What else replacing or deleting one takes, which we don't do. Empty where it takes nothing else.
  std::string_view why_not_replaced = {};
  std::string_view why_not_deleted = {};
  /// Whether a batch's Clearance has to prepare its deletion.
  bool needs_clearance = false;
};

/// A kind's rules. Those of a kind that we only read are all empty.
inline const WriteRules& rules_of(const Kind& kind) {
  static constexpr WriteRules none{};
  return kind.writable() ? *kind.rules : none;
}

}  // namespace tortie
