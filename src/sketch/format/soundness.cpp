#include "sketch/format/soundness.hpp"

#include "input/byte_source.hpp"

namespace statsreduce {
namespace {

[[noreturn]] void refuse_unfinished() { throw ReadError("it is an unfinished part of a checkpoint"); }

}  // namespace

Soundness::Soundness(const SketchData& sketch, Of of) : depth_(sketch.options.depth), of_(of) {
  for (const auto& [identity, shard] : sketch.shards) shards_.push_back(identity);
  if (depth_ > 4) throw ReadError("its radius is above 4");
  if (of == Of::whole && !sketch.unplaced.empty()) refuse_unfinished();
}

void Soundness::check_shard(std::uint64_t shard) const {
  if (!std::ranges::binary_search(shards_, shard)) throw ReadError("it refers to a shard that it does not list");
}

void Soundness::check(const RecordSample& records, const Stratum::Extent& extent) const {
  if (extent != Stratum::Extent::of(records)) throw ReadError("a record sample is not as its entry says");
  const std::span<const KeptUnit> units = records.units();
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (i == 0 || units[i].shard != units[i - 1].shard) check_shard(units[i].shard);
  }
  if (!std::ranges::is_sorted(units, {}, [](const KeptUnit& unit) { return std::pair(unit.shard, unit.offset); }))
    throw ReadError("its records are out of order");
}

void Soundness::check(const NodeSample& nodes) const {
  if (nodes.depth != depth_) throw ReadError("its node sample has another radius than its options");
  bool unfinished = !nodes.patches.empty();
  for (const auto& entry : nodes.kept.entries()) {
    check_shard(entry.item.shard);
    unfinished = unfinished || entry.item.ends_in != 0 || !entry.item.neighbourhood.holes.empty();
  }
  if (unfinished && of_ == Of::whole) refuse_unfinished();
}

void Soundness::check_samples(const SketchData& sketch) const {
  check(*sketch.nodes);
  for (const auto& [rules, stratum] : sketch.strata) check(*stratum.sample, stratum.extent);
}

}  // namespace statsreduce
