#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "outline/field_stats.hpp"

namespace statsreduce {

constexpr std::size_t kMostPaths = 20000;
constexpr std::size_t kMostKeyedFields = 4096;

/// The name of the node that stands for all the paths below its parent for which there was no room.
constexpr std::string_view kPool = "*";

/// `k=highway`, for the values that follow the attribute `k="highway"`.
std::string keyed_name(std::string_view key_attribute, std::string_view key);

/// Whether a value with the key `name` may belong to an element that has the key `wanted`, if that is not empty.
bool may_have_key(std::string_view name, std::string_view wanted);

/// Shorter keys are the commoner ones, so they are the last to be pooled.
inline std::pair<std::size_t, std::string_view> keyed_rank(std::string_view name) { return {name.size(), name}; }

/// The paths of a record are counted only if it has more elements than this, which spares the scan most records.
constexpr std::uint64_t kUncountedElements = 32;

/// Exact facts about one label path, and the paths below it. The root stands for the documents.
struct PathNode {
  std::uint64_t count = 0;
  std::uint64_t branches = 0;  ///< Instances with child elements.
  std::uint64_t records = 0;
  std::uint64_t containers = 0;
  bool beyond_context = false;  ///< Some instance is a container's child, and not in its context.
  /// It occurs twice in some parent. It is also set where that was not looked into: below a container, by a pass that
  /// counts no fields, and in format 1.
  bool repeats = false;
  bool is_mixed = false;           ///< Some instance has text, other than white space, beside child elements.
  bool may_be_mixed = false;       ///< A sketch of format 1 did not know.
  std::uint32_t latest_place = 0;  ///< Of an attribute: the most others that stand before it in a tag.
  /// Of an element in a sketch: the most that one record has, among those above `kUncountedElements`.
  std::uint64_t most_in_record = 0;

  /// The names of children that stand next to each other, unless there are too many to list. The last child
  /// stands before the empty name.
  std::set<std::pair<std::string, std::string>> successions;
  bool any_succession = false;
  bool dropped = false;             ///< `--drop` took its value or, for an element, the text directly in it.
  std::uint64_t longest_blank = 0;  ///< In bytes, as written. The fields below count no blank value.

  FieldStats unkeyed;
  std::map<std::string, FieldStats, std::less<>> keyed;
  FieldStats other_keys;  ///< For which there was no room.

  std::map<std::string, PathNode, std::less<>> children;  ///< Attributes are `@name`.

  PathNode& child(std::string_view name);
  [[nodiscard]] const PathNode* find(std::string_view name) const;

  /// All of the path's values, whatever their key.
  [[nodiscard]] FieldStats field() const;
  /// Their number.
  [[nodiscard]] std::uint64_t values() const;

  /// In bytes, of the values that are not blank; given a key, of those that may have it.
  [[nodiscard]] std::uint64_t longest_value(std::string_view key = {}) const;

  /// The elements of this path and below it.
  [[nodiscard]] std::uint64_t elements() const;

  /// Whether an element can have two children of this name: by the child's `repeats`, and only if there is a cycle
  /// among the successions.
  [[nodiscard]] bool may_repeat(const std::string& name) const;

  void merge(PathNode&& other);

  /// Applies the limits, to a root. What is kept depends only on what was seen, never on the order: the shallowest
  /// paths, then by hash.
  void prune();

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& count& branches& records& containers& beyond_context& successions& any_succession;
    archive& dropped& longest_blank& unkeyed& keyed& other_keys& children;
    archive& repeats& is_mixed& may_be_mixed& latest_place& most_in_record;
  }
};

}  // namespace statsreduce
