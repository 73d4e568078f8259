#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "base/lazy.hpp"
#include "sketch/model/transpose.hpp"

namespace statsreduce {

/// What can be said of a level without loading it.
struct Extent {
  bool exists = true;  ///< Format 1 has no condensed levels, nor has input with too many names.
  bool whole = true;   ///< Nothing was discarded.
  std::uint64_t units = 0;
  std::uint64_t bytes = 0;  ///< The sum of their costs.

  bool operator==(const Extent&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& exists& whole& units& bytes;
  }
};

/// The record sample of those shards that were read under one set of rules. Samples of different rules are never
/// merged: a feature that one of them lacks would seem to have discarded nothing.
///
/// It has two forms. Merging needs the `RecordSample`, and queries need tables. A pass makes the first and a file holds
/// the second, and the other is made when it is first needed.
class Stratum {
 public:
  /// What a file has. Each part is read when it is first used.
  struct Stored {
    ByLevel<Extent> extents;
    Lazy<Features> features;
    std::shared_ptr<const Lazy<Contexts>> contexts;
    ByLevel<std::shared_ptr<const SampleTable>> tables;
    Lazy<RecordSample> sample;
  };

  Stratum() = default;
  /// Of a settled sample.
  explicit Stratum(RecordSample sample);
  explicit Stratum(Stored stored);

  [[nodiscard]] const Extent& extent(Level level) const { return extents_[level]; }
  /// The level that answers a query that needs `level`.
  [[nodiscard]] Level level_for(Level level) const;

  /// For their thresholds.
  [[nodiscard]] const Features& features() const { return stored_features_ ? **stored_features_ : sample_->features(); }
  [[nodiscard]] const Contexts& contexts() const { return stored_contexts_ ? **stored_contexts_ : sample_->contexts(); }
  /// Any thread may ask. It stays for the next question.
  [[nodiscard]] std::shared_ptr<const SampleTable> table(Level level, const TableSettings& settings) const;
  /// The same table's blocks, of which only a few are in memory at a time if it was not yet made. Returns its
  /// vocabulary.
  std::shared_ptr<const Vocabulary> for_each_block(Level level, const TableSettings& settings,
                                                   const std::function<void(const Block&)>& visit) const;

  [[nodiscard]] const RecordSample& sample() const { return *sample_; }
  /// A call of `change` must follow before any other use.
  RecordSample& sample_to_change();
  /// `change` gets the sample, and leaves it settled.
  template <class Change>
  void change(const Change& change) {
    change(sample_to_change());
    measure();
  }
  void merge(Stratum&& other) {
    change([&](RecordSample& sample) { sample.merge(std::move(*other.sample_)); });
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& sample_;
    if constexpr (Archive::is_loading::value) measure();
  }

 private:
  struct Tables {
    std::mutex mutex;
    ByLevel<std::shared_ptr<const SampleTable>> made;
  };

  void measure();

  ByLevel<Extent> extents_;
  Lazy<RecordSample> sample_;
  std::optional<Lazy<Features>> stored_features_;
  std::shared_ptr<const Lazy<Contexts>> stored_contexts_;
  std::unique_ptr<Tables> tables_ = std::make_unique<Tables>();
};

}  // namespace statsreduce
