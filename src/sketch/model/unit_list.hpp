#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/varint.hpp"
#include "base/word_table.hpp"
#include "sketch/model/kept_units.hpp"

namespace statsreduce {

/// Units with their probabilities, in a few bytes each. A unit's `length` is not kept: it comes back as its cost.
class UnitList {
 public:
  void add(const KeptUnit& unit, double probability);
  [[nodiscard]] std::uint64_t size() const;

  class Reader;

  /// Calls `visit(unit, probability)` in order.
  template <class Visit>
  void for_each(const Visit& visit) const;

  /// Visits one unit for each stretch that differs only in offsets and costs.
  void for_each_kind(const std::function<void(const KeptUnit&)>& visit) const;
  [[nodiscard]] std::span<const double> probabilities() const { return probabilities_; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& runs_& numbers_& probabilities_;
  }

 private:
  /// Units that differ only in their numbers.
  struct Run {
    std::uint64_t shard = 0, context = 0;
    std::uint16_t leading_rank = 0;
    UnitKind kind = UnitKind::record;
    std::uint64_t units = 0;

    [[nodiscard]] KeptUnit before_first() const { return {shard, 0, context, 0, 0, leading_rank, kind}; }

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& shard& context& leading_rank& kind& units;
    }
  };

  std::vector<Run> runs_;
  std::string numbers_;  ///< For each unit: its distance from the one before, its cost, and its probability's place.
  std::vector<double> probabilities_;

  // Only for adding.
  std::uint64_t last_offset_ = UINT64_MAX;
  WordTable<std::uint32_t> places_;
};

/// If the list is damaged, it throws `MalformedArchive`.
class UnitList::Reader {
 public:
  explicit Reader(const UnitList& list)
      : runs_(list.runs_), numbers_(list.numbers_), probabilities_(list.probabilities_) {}

  KeptUnit unit;
  double probability = 1;

  /// Goes to the next, or the first. False if there is none.
  [[gnu::always_inline]] bool advance() {
    for (; left_in_run_ == 0; runs_ = runs_.subspan(1)) {
      if (runs_.empty()) return false;
      unit = runs_.front().before_first();
      left_in_run_ = runs_.front().units;
    }
    --left_in_run_;
    unit.offset += numbers_.varint();
    unit.length = unit.cost = static_cast<std::uint32_t>(numbers_.varint());
    const std::uint64_t place = numbers_.varint();
    if (place >= probabilities_.size()) ByteReader::refuse("a record has no probability");
    probability = probabilities_[place];
    return true;
  }

 private:
  std::span<const Run> runs_;
  std::uint64_t left_in_run_ = 0;
  ByteReader numbers_;
  std::span<const double> probabilities_;
};

template <class Visit>
void UnitList::for_each(const Visit& visit) const {
  for (Reader reader(*this); reader.advance();) visit(std::as_const(reader.unit), reader.probability);
}

}  // namespace statsreduce
