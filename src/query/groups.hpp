#pragma once

#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "sketch/field_stats.hpp"

namespace statsreduce {

/// A sum in twice the precision, so that its rounded value does not depend on the order of its terms.
struct PreciseSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double rounded_term = sum - high;
    low += (high - (sum - rounded_term)) + (term - rounded_term);
    high = sum;
  }
  void add(const PreciseSum& other) { add(other.high), low += other.low; }
  [[nodiscard]] double value() const { return std::isfinite(high) ? high + low : high; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& high& low;
  }
};

/// What one measure found in one group.
struct Tally {
  /// All that one unit, which might not have been kept, contributes.
  struct Sampled {
    std::uint64_t unit = 0;
    double weight = 0;  ///< 1/probability.
    double sum = 0;
    double count = 0;
    std::size_t in_totals = 0;  ///< Where the same unit is in the tally over all groups.
  };

  // From the units of probability 1. Only these travel between ranks: an exact pass has no others.
  PreciseSum sum;
  double count = 0;
  std::vector<double> values;  ///< For quantiles.

  std::vector<Sampled> sampled;
  std::vector<std::pair<double, std::size_t>> sampled_values;  ///< For quantiles, with their places in `sampled`.

  double missing = 0;
  double dates = 0;  ///< Weighted, like `missing`.
  NumberRange range;
  std::string first_date, last_date;
  std::set<std::string, std::less<>> distinct;

  Sampled& of_unit(std::uint64_t unit, double weight) {
    if (sampled.empty() || sampled.back().unit != unit) sampled.push_back({unit, weight});
    return sampled.back();
  }
  void add_date(std::string_view date);
  void merge(Tally&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& sum& count& values& missing& dates& range& first_date& last_date& distinct;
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

/// A query's groups so far. A key is each dimension's value and then a zero byte; no value is the null group.
struct Groups {
  TextMap<Group> by_key;
  std::vector<Tally> totals;  ///< Over all groups, for shares.

  /// What stopped the query, at the first place in the data where something did.
  std::string error;
  std::uint8_t fault = 0;
  std::pair<std::string, std::uint64_t> error_place;

  void merge(Groups&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& by_key& totals& error& fault& error_place;
  }
};

}  // namespace statsreduce
