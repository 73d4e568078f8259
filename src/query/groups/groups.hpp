#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "query/groups/tallies.hpp"
#include "xpath/conversion.hpp"

namespace statsreduce {

void merge_logs(std::vector<ConversionLog>& logs, const std::vector<ConversionLog>& others);

/// A key is the dimensions' values with this byte between them, which XML cannot hold. No value is the empty one.
constexpr char kKeySeparator = '\0';

/// Always one for each dimension, even if a damaged sketch puts a zero byte in a value.
std::vector<std::string_view> key_parts(std::string_view key, std::size_t dimensions);

/// What stopped a query, at the first place in the data where something did.
struct FirstError {
  std::string message;
  std::uint8_t fault = 0;
  std::pair<std::string, std::uint64_t> place;

  void merge(FirstError&& other);
  void rethrow() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& message& fault& place;
  }
};

/// A query's groups so far: rows of flat arrays, behind a table of their keys.
struct Groups {
  KeyTable keys;
  ByGroup<std::uint64_t> support;
  std::vector<Tallies> tallies;            ///< For each measure.
  std::vector<Tallies> totals;             ///< The same over all base nodes, as group 0, for shares.
  bool overlap = false;                    ///< Some base node is in several groups.
  std::vector<ConversionLog> conversions;  ///< As the plan numbers them.
  FirstError error;

  /// Of groups and kept values together. Their number never falls, so a part that passes it shows that the whole does.
  std::uint64_t most_kept = UINT64_MAX;
  bool too_many = false;

  /// Past that limit, lets go of all groups.
  void check_limit();
  void merge(Groups&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& keys& support& tallies& totals& overlap& conversions& error& most_kept& too_many;
  }
};

}  // namespace statsreduce
