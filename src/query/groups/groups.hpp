#pragma once

#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/exact_sum.hpp"
#include "base/hash.hpp"
#include "outline/field_stats.hpp"
#include "xpath/conversion.hpp"

namespace statsreduce {

/// What one measure found in one group.
struct Tally {
  /// All that one unit, which might not have been kept, contributes.
  struct Sampled {
    std::uint64_t unit = 0;
    double weight = 0;  ///< 1/probability.
    double sum = 0;
    double count = 0;
    std::size_t in_totals = 0;  ///< Where the same unit is in the tally over all base nodes.
  };

  // From the units of probability 1. Only these travel between ranks: an exact pass has no others.
  ExactSum sum;
  double count = 0;
  std::vector<Number> values;  ///< For quantiles.

  std::vector<Sampled> sampled;
  std::vector<std::pair<double, std::size_t>> sampled_values;  ///< For quantiles, with their places in `sampled`.

  double missing = 0;
  double dates = 0;  ///< Weighted, like `missing`.
  Extremes<Number> range;
  TimeRange times;
  std::set<std::string, std::less<>> distinct;

  Sampled& of_unit(std::uint64_t unit, double weight) {
    if (sampled.empty() || sampled.back().unit != unit) sampled.push_back({unit, weight});
    return sampled.back();
  }
  [[nodiscard]] bool is_mixed() const { return dates > 0 && range.count > 0; }
  void merge(Tally&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& sum& count& values& missing& dates& range& times& distinct;
  }
};

struct Group {
  std::uint64_t support = 0;
  std::uint64_t last_unit = 0;
  std::vector<Tally> tallies;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& support& tallies;
  }
};

void merge_logs(std::vector<ConversionLog>& logs, const std::vector<ConversionLog>& others);

/// A key is each dimension's value and then this byte, which XML cannot hold.
constexpr char kKeyEnd = '\0';
/// Of the base nodes that have no value in a query's one dimension.
constexpr std::string_view kNullKey{&kKeyEnd, 1};

/// A query's groups so far.
struct Groups {
  TextMap<Group> by_key;
  std::vector<Tally> totals;               ///< Over all base nodes, for shares.
  bool overlap = false;                    ///< Some base node is in several groups.
  std::vector<ConversionLog> conversions;  ///< For each of the plan's parts.

  /// What stopped the query, at the first place in the data where something did.
  std::string error;
  std::uint8_t fault = 0;
  std::pair<std::string, std::uint64_t> error_place;

  void merge(Groups&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& by_key& totals& overlap& conversions& error& fault& error_place;
  }
};

}  // namespace statsreduce
