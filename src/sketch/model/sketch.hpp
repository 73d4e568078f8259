#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/lazy.hpp"
#include "outline/outline.hpp"
#include "sketch/model/distinct_sample.hpp"
#include "sketch/model/node_sample.hpp"
#include "sketch/model/sample_rules.hpp"
#include "sketch/model/stratum.hpp"
#include "sketch/model/within_records.hpp"
#include "statsreduce/options.hpp"

namespace statsreduce {

/// The public options have no `serialize` of their own.
struct StoredOptions : SketchOptions {
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& size& seed& nodes& depth& record& drop;
  }
};

/// The tables that answer for one level, one from each stratum. Their blocks last as long as they do.
using SampleTables = std::vector<std::shared_ptr<const SampleTable>>;

/// All that is known of a collection after one pass: its outline, with the facts of every field, and three samples.
struct SketchData : Outline {
  StoredOptions options;
  /// One, unless the sketch has grown under a release with other rules. Each shard is in one of them.
  std::map<SampleRules, Stratum> strata;
  /// Every node has a uniform draw under any rules, so one sample serves for all strata.
  Lazy<NodeSample> nodes;
  Lazy<DistinctSample> distinct;
  WithinRecords within_records;
  bool joins_dropped_text = false;  ///< Format 1 made one text node of a dropped leaf that comments parted.
  unsigned threads = 1;             ///< For making tables and for queries. It is not stored.

  SketchData() : SketchData(SketchOptions{}) {}
  /// Of nothing.
  explicit SketchData(const SketchOptions& chosen);

  // As a `PassResult`. Both sides shrink to the smaller `size` and `nodes`.
  void merge(SketchData&& other);
  void adopt(SketchData&& child);
  void complete();

  /// Joins a sketch of other inputs. Refuses one that has a shard of ours, or was made with other options.
  void append(SketchData&& other);

  /// Of what answers for that level, in all strata together.
  [[nodiscard]] Extent extent(Level level = Level::whole) const;
  [[nodiscard]] bool is_whole(Level level = Level::whole) const { return extent(level).whole; }

  [[nodiscard]] SampleTables tables(Level level) const;
  /// Those of all strata that were kept as XML, by shard and then in document order.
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
    archive& options& joins_dropped_text& strata& nodes& distinct& within_records;
  }
};

/// Refuses options whose sketches could not be merged.
void check_compatible(const SketchOptions& first, const SketchOptions& second);

}  // namespace statsreduce
