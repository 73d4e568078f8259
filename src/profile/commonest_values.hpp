#pragma once

#include "base/key_table.hpp"
#include "statistics/interval.hpp"
#include "statsreduce/description.hpp"

namespace statsreduce {

/// Counts one field's values in a sample.
class CommonestValues {
 public:
  /// The values of one unit come together. `unit` is any number that its neighbours do not have, other than 0.
  void add(std::string_view value, std::uint64_t unit, double probability);

  /// `unsampled` is the most that one discarded unit could add to a count. `values` is how many the field has.
  std::vector<FieldDescription::EstimatedCount> finish(double unsampled, std::uint64_t values) &&;

 private:
  struct Count {
    Total total;
    double seen = 0;
    std::uint32_t support = 0;
    // The last unit, which is not yet in `total`.
    std::uint64_t unit = 0;
    double in_unit = 0, probability = 1;

    void end_unit();
  };

  KeyTable values_;
  std::vector<Count> counts_;
};

}  // namespace statsreduce
