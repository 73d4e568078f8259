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

void Soundness::check(const KeptUnit& unit, const Contexts& contexts) const {
  check_shard(unit.shard);
  const bool is_known =
      unit.kind == UnitKind::record || unit.kind == UnitKind::container || unit.kind == UnitKind::text;
  const bool has_place = unit.context == 0 ? unit.kind == UnitKind::record : contexts.contains(unit.context);
  if (!is_known || !has_place) throw ReadError("a record has no place in its file");
}

void Soundness::check(const UnitList& units, const Contexts& contexts, const Extent& of_level) const {
  units.for_each_kind([&](const KeptUnit& unit) { check(unit, contexts); });
  const double least = of_level.whole ? 1 : 0x1p-64;
  const auto is_possible = [&](double probability) { return probability >= least && probability <= 1; };
  if (!std::ranges::all_of(units.probabilities(), is_possible))
    throw ReadError("a record has an impossible probability");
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

}  // namespace statsreduce
