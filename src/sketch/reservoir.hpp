#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <vector>

namespace statsreduce {

/// Keeps the items of highest priority whose charges fit an allowance. The threshold is the priority of the first item
/// that does not fit, and never falls. An item of weight w and uniform key u has priority w/u, so it is kept with
/// probability min(1, w/threshold). With equal weights and charges this is the paper's reservoir, in a form where
/// merging gives exactly what one pass would.
template <class Item>
class Reservoir {
 public:
  struct Entry {
    double priority = 0;
    std::uint32_t charge = 0;
    Item item{};

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& priority& charge& item;
    }
  };

  /// 0 as long as nothing was dropped.
  [[nodiscard]] double threshold() const { return threshold_; }
  /// 1/threshold, but finite, so that a weight of 0 times it is 0.
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] bool admits(double priority) const { return priority > threshold_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<Entry> entries() { return entries_; }

  /// Trims in batches, so until the next `trim` there can be a little more than fits.
  void add(Entry entry, std::uint64_t allowance) {
    if (!admits(entry.priority)) return;
    charged_ += entry.charge;
    entries_.push_back(std::move(entry));
    if (charged_ - charged_ / 5 > allowance) trim(allowance);
  }

  void merge(Reservoir&& other) {
    entries_.insert(entries_.end(), std::make_move_iterator(other.entries_.begin()),
                    std::make_move_iterator(other.entries_.end()));
    raise(other.threshold_);
  }

  void trim(std::uint64_t allowance) {
    if (allowance == 0) return raise(std::numeric_limits<double>::infinity());
    if (charged_ > allowance) raise(first_that_does_not_fit(allowance));
  }

  void raise(double threshold) {
    threshold_ = std::max(threshold_, threshold);
    rate_ = std::min(1 / threshold_, kHighestRate);
    std::erase_if(entries_, [&](const Entry& entry) { return !admits(entry.priority); });
    charged_ = 0;
    for (const Entry& entry : entries_) charged_ += entry.charge;
    if (entries_.size() < entries_.capacity() / 4) entries_.shrink_to_fit();
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& threshold_& entries_;
    if constexpr (Archive::is_loading::value) raise(threshold_);
  }

 private:
  /// A histogram of the priorities' bits finds the bucket where the allowance runs out; only that one is sorted.
  [[nodiscard]] double first_that_does_not_fit(std::uint64_t allowance) const {
    constexpr int bucket_bits = 8;
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    for (const Entry& entry : entries_) {
      least = std::min(least, std::bit_cast<std::uint64_t>(entry.priority));
      most = std::max(most, std::bit_cast<std::uint64_t>(entry.priority));
    }
    const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - bucket_bits);
    const auto bucket_of = [&](const Entry& entry) {
      return (most - std::bit_cast<std::uint64_t>(entry.priority)) >> shift;
    };
    std::array<std::uint64_t, 1 << bucket_bits> charges{};
    for (const Entry& entry : entries_) charges[bucket_of(entry)] += entry.charge;
    std::size_t bucket = 0;
    for (; charges[bucket] <= allowance; ++bucket) allowance -= charges[bucket];

    std::vector<std::pair<double, std::uint32_t>> border;
    for (const Entry& entry : entries_) {
      if (bucket_of(entry) == bucket) border.emplace_back(entry.priority, entry.charge);
    }
    std::ranges::sort(border, std::greater());
    auto first = border.begin();
    for (; first->second <= allowance; ++first) allowance -= first->second;
    return first->first;
  }

  static constexpr double kHighestRate = 1e20;
  double threshold_ = 0;
  double rate_ = kHighestRate;
  std::uint64_t charged_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace statsreduce
