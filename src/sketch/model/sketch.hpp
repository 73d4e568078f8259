#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/lazy.hpp"
#include "outline/outline.hpp"
#include "sketch/model/node_sample.hpp"
#include "sketch/model/record_sample.hpp"
#include "sketch/model/sample_rules.hpp"
#include "statsreduce/options.hpp"

namespace statsreduce {

/// The public options have no `serialize` of their own.
struct StoredOptions : SketchOptions {
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& size& seed& nodes& depth& record& drop;
  }
};

/// The record sample of those shards that were read under one set of rules. Samples of different rules are never
/// merged: a feature that one of them lacks would seem to have discarded nothing.
struct Stratum {
  /// What can be said of the sample without loading it.
  struct Extent {
    bool whole = true;  ///< Nothing was discarded.
    std::uint64_t units = 0;
    std::uint64_t bytes = 0;

    static Extent of(const RecordSample& sample) {
      return {sample.is_whole(), sample.units().size(), sample.stored_bytes()};
    }
    bool operator==(const Extent&) const = default;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& whole& units& bytes;
    }
  };

  Extent extent;
  Lazy<RecordSample> sample;

  /// After each change to the sample.
  void update_extent() { extent = Extent::of(*sample); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& extent& sample;
  }
};

/// A kept unit of any stratum.
struct SampledUnit : KeptUnit {
  std::string_view bytes;  ///< Followed by `kScanPadding` readable bytes.
  double probability = 1;  ///< Of having been kept.
};

/// All that is known of a collection after one pass: its outline, with the facts of every field, and two samples.
struct SketchData : Outline {
  StoredOptions options;
  /// One, unless the sketch has grown under a release with other rules. Each shard is in one of them.
  std::map<SampleRules, Stratum> strata;
  /// Every node has a uniform draw under any rules, so one sample serves for all strata.
  Lazy<NodeSample> nodes;
  bool joins_dropped_text = false;  ///< Format 1 made one text node of a dropped leaf that comments parted.

  SketchData() : SketchData(SketchOptions{}) {}
  /// Of nothing.
  explicit SketchData(const SketchOptions& chosen);

  // As a `PassResult`. Both sides shrink to the smaller `size` and `nodes`.
  void merge(SketchData&& other);
  void adopt(SketchData&& child);
  void complete();

  /// Joins a sketch of other inputs. Refuses one that has a shard of ours, or was made with other options.
  void append(SketchData&& other);

  /// Of all strata together.
  [[nodiscard]] Stratum::Extent extent() const;
  [[nodiscard]] bool is_whole() const { return extent().whole; }

  /// Those of all strata, by shard and then in document order.
  [[nodiscard]] std::vector<SampledUnit> sampled_units() const;
  /// Of a kept unit, or above one.
  [[nodiscard]] const Context& context(std::uint64_t id) const;
  /// The contexts from a document's root down to `innermost` in `shard`, across inclusions.
  [[nodiscard]] std::vector<Ancestor> ancestors(std::uint64_t shard, std::uint64_t innermost) const;

  /// Reads what a stored sketch has not yet needed, and so finds any damage.
  void load_samples() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned version) {
    Outline::serialize(archive, version);
    archive& options& joins_dropped_text& strata& nodes;
  }
};

/// Refuses options whose sketches could not be merged.
void check_compatible(const SketchOptions& first, const SketchOptions& second);

}  // namespace statsreduce
