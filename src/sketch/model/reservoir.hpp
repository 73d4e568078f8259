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
/// that does not fit, and never falls. An item of weight w and uniform draw u has priority w/u, so it is kept with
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

  /// 0 as long as nothing was discarded.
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
    if (!is_overfull(allowance)) return;
    trim_roughly(allowance);
    if (is_overfull(allowance)) trim(allowance);
  }

  void merge(Reservoir&& other) {
    entries_.insert(entries_.end(), std::make_move_iterator(other.entries_.begin()),
                    std::make_move_iterator(other.entries_.end()));
    raise(other.threshold_);
  }

  void trim(std::uint64_t allowance) {
    if (allowance == 0) return raise(std::numeric_limits<double>::infinity());
    if (charged_ <= allowance) return;
    const double ceiling = trim_roughly(allowance);
    if (charged_ > allowance) raise(first_that_does_not_fit(allowance, ceiling));
  }

  void raise(double threshold) {
    threshold_ = threshold = std::max(threshold_, threshold);
    rate_ = std::min(1 / threshold_, kHighestRate);
    std::uint64_t charged = 0;
    auto kept = entries_.begin();
    for (auto entry = kept; entry != entries_.end(); ++entry) {  // without a branch on what stays
      const bool stays = entry->priority > threshold;
      charged += std::uint64_t{entry->charge} * stays;
      if (std::is_trivially_copyable_v<Item> || kept != entry) *kept = std::move(*entry);
      kept += stays;
    }
    entries_.erase(kept, entries_.end());
    charged_ = charged;
    if (entries_.size() < entries_.capacity() / 4) entries_.shrink_to_fit();
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& threshold_& entries_;
    if constexpr (Archive::is_loading::value) raise(threshold_);
  }

 private:
  [[nodiscard]] bool is_overfull(std::uint64_t allowance) const { return charged_ - charged_ / 5 > allowance; }

  /// Discards only what is clearly too low, by a histogram of the priorities' bits. More than `allowance` must be held.
  /// Returns a priority that is above that of the first entry that does not fit.
  double trim_roughly(std::uint64_t allowance) {
    constexpr int shift = 46;  // 64 buckets for each doubling
    constexpr std::uint64_t top = 255;
    while (entries_.size() > 32 && charged_ > allowance) {
      const double least =
          threshold_ > 0 ? threshold_ : std::ranges::min_element(entries_, {}, &Entry::priority)->priority;
      const std::uint64_t base = std::bit_cast<std::uint64_t>(least) >> shift;
      std::array<std::uint64_t, top + 1> charges{};
      for (const Entry& entry : entries_)
        charges[std::min((std::bit_cast<std::uint64_t>(entry.priority) >> shift) - base, top)] += entry.charge;
      std::uint64_t bucket = top;
      for (std::uint64_t charged = charges[top]; charged <= allowance;) charged += charges[--bucket];
      raise(std::bit_cast<double>((base + bucket) << shift));
      if (bucket < top) return std::bit_cast<double>((base + bucket + 1) << shift);
    }
    return std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] double first_that_does_not_fit(std::uint64_t allowance, double ceiling) const {
    std::vector<std::pair<double, std::uint32_t>> border;
    border.reserve(64);
    for (const Entry& entry : entries_) {
      if (entry.priority > ceiling) {
        allowance -= entry.charge;
      } else {
        border.emplace_back(entry.priority, entry.charge);
      }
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
