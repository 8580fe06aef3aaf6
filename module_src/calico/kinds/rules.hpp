#pragma once

#include <map>
#include <optional>
#include <span>

#include "calico/kinds/kinds.hpp"
#include "calico/schema/field.hpp"
#include "calico/schema/normalise.hpp"
#include "calico/schema/relations.hpp"

namespace tortie {

struct Change;

/// The values of `WriteRules::rank`.
namespace ranks {

/// Tiers, network sets and BGP filters.
inline constexpr int named_by_others = -1;
inline constexpr int policy = 1;
/// It turns a node to default deny, so its policies must be there first.
inline constexpr int host_endpoint = 2;

}  // namespace ranks

/// The other objects, as they will be by the time that one is written. Each is read when a rule first asks for it.
class Neighbours {
 public:
  virtual ~Neighbours() = default;

  virtual bool exists(const Ref& ref) = 0;
  /// The v3 resources of a kind, by their Ref's label.
  virtual const std::map<std::string, Json>& all(const Kind& kind) = 0;
  /// The labels of the objects of a kind that `all` leaves out, since they can't be decoded.
  virtual Strings unreadable(const Kind& kind) = 0;
  /// The CIDRs of the IPAM blocks.
  virtual const Strings& ipam_blocks() = 0;
};

/// The part of a kind's record that writing needs. A step that is left null does nothing.
struct WriteRules {
  /// The members of `spec`.
  std::span<const Field> fields;
  Addresses stored_addresses = Addresses::as_typed;
  /// The order of writing: lower first, and deletion in reverse.
  int rank = 0;
  /// The minor release that brought the kind.
  int first_release = 0;
  /// Whether calicoctl's own rules differ between releases, so that on Kubernetes the CRD is not enough to go by.
  bool follows_release = false;

  /// Defaults for `spec` that Calico fills in on reading, and those that it adds on writing.
  void (*read_defaults)(Json& spec) = nullptr;
  void (*write_defaults)(Json& spec) = nullptr;

  /// Sees a coerced definition before it is normalised, and may edit it.
  void (*read_definition)(Json& definition, Problems& problems) = nullptr;
  /// Puts back what no change may take from the stored resource.
  void (*keep_stored)(const Json& stored, Json& desired) = nullptr;
  /// Gives a merged and defaulted resource what depends on the change, or on the cluster's release.
  void (*complete)(const Change& change, const std::optional<Json>& stored, Json& desired) = nullptr;
  /// Brings a resource that is to be compared into one of the forms that releases store, and that mean the same.
  void (*canonicalise)(Json& resource) = nullptr;

  /// The rules between the fields of a normalised `spec`.
  void (*check_fields)(const std::string& name, const Relations& spec) = nullptr;
  /// Those between a resource and what it was.
  void (*check_update)(const Json& desired, const Json& stored, Problems& problems) = nullptr;
  /// Those between a resource that is about to be written and other objects.
  void (*check_neighbours)(const Json& desired, const std::optional<Json>& stored, Neighbours& neighbours,
                           Problems& problems) = nullptr;
  /// Those between an object that is about to be deleted and other objects.
  void (*check_deletion)(const Change& change, Neighbours& neighbours, Problems& problems) = nullptr;
  /// Those between a change and its result. What its author may merely not expect is a `caveat`.
  void (*check_outcome)(const Change& change, const Json& desired, Problems& problems) = nullptr;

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

  /// Whether it is policy, or what policy selects or names. Its rank then holds whatever order its author chose.
  bool is_policy = false;
  /// Whether policy selects it by its labels, so that one which stays by mistake lets traffic through.
  bool is_selected = false;
  /// The kind that `references` gives, if that has no `check_deletion` to keep it from being pruned while it is named.
  const Kind* referenced_kind = nullptr;
  /// False for a kind that gets no owner's label, and so is never pruned.
  bool has_owner = true;
  /// Whether Calico's components made the object, and keep it. It is neither exported nor pruned.
  bool (*is_calicos_own)(const Json& resource) = nullptr;
  /// Takes out what belongs to this cluster alone. False when nothing is left that somebody configured.
  bool (*make_portable)(Json& resource) = nullptr;
};

/// A kind's rules. Those of a kind that we only read are all empty.
inline const WriteRules& rules_of(const Kind& kind) {
  static constexpr WriteRules none{};
  return kind.writable() ? *kind.rules : none;
}

}  // namespace tortie
