#include "sketch/model/sketch.hpp"

#include <fmt/format.h>

#include <set>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "sketch/model/scrub.hpp"

namespace statsreduce {

SketchData::SketchData(const SketchOptions& chosen)
    : options{chosen}, nodes(NodeSample{.capacity = chosen.nodes, .depth = chosen.depth}) {
  if (chosen.depth > 4) fail(Fault::usage, "-k can be at most 4");
  std::ranges::sort(options.drop);
}

void SketchData::merge(SketchData&& other) {
  invariant(options.seed == other.options.seed, "only samples of one seed merge");
  options.size = std::min(options.size, other.options.size);
  options.nodes = std::min(options.nodes, other.options.nodes);
  joins_dropped_text |= other.joins_dropped_text;
  strata.merge(other.strata);  // those of the same rules stay behind
  for (auto& [rules, stratum] : other.strata) strata.at(rules).merge(std::move(stratum));
  for (auto& [rules, stratum] : strata) {
    if (stratum.features().size() > options.size) stratum.merge(Stratum(RecordSample(options.size)));
  }
  distinct->merge(std::move(*other.distinct));
  within_records.merge(other.within_records);
  nodes->merge(std::move(*other.nodes));
  Outline::merge(std::move(other));
}

void SketchData::adopt(SketchData&& child) {
  place_inputs_of(child);
  merge(std::move(child));
}

void SketchData::complete() {
  Outline::complete();
  std::vector<std::uint64_t> waiting;
  for (const auto& [input, tree] : unplaced) waiting.push_back(input);
  nodes->stitch(waiting);
  const DropRule drop(options.drop, UINT64_MAX);
  if (!drop.names_fields()) return;
  scrub_outline(*this, drop);
  if (!inclusions.empty() && unplaced.empty()) scrub_samples(*this, drop);
}

void check_compatible(const SketchOptions& first, const SketchOptions& second) {
  const auto same = [](std::string_view option, const auto& one, const auto& other) {
    if (one != other)
      fail(Fault::usage, "sketches made with different {} cannot be merged: \"{}\" and \"{}\"", option, one, other);
  };
  const auto listed = [](const std::vector<std::string>& fields) {
    return fmt::format("{}", fmt::join(std::set(fields.begin(), fields.end()), " "));
  };
  same("--seed", first.seed, second.seed);
  same("-k", first.depth, second.depth);
  same("--record", first.record, second.record);
  same("--drop", listed(first.drop), listed(second.drop));
}

void SketchData::append(SketchData&& other) {
  check_compatible(options, other.options);
  std::set<std::string_view> files;
  for (const auto& [identity, shard] : shards) {
    if (shard.canonical.starts_with('/') && !shard.canonical.starts_with("/dev/")) files.insert(shard.canonical);
  }
  for (const auto& [identity, shard] : other.shards) {
    if (shards.contains(identity) || files.contains(shard.canonical)) {
      fail(Fault::usage, "{} is in both sketches, and would be counted twice", shard.name);
    }
  }
  // Damage must show before anything changes.
  load_samples();
  other.load_samples();
  merge(std::move(other));
  complete();
}

Extent SketchData::extent(Level level) const {
  Extent all;
  for (const auto& [rules, stratum] : strata) {
    const Extent& own = stratum.extent(stratum.level_for(level));
    all.whole = all.whole && own.whole;
    all.units += own.units;
    all.bytes += own.bytes;
  }
  return all;
}

SampleTables SketchData::tables(Level level) const {
  SampleTables all;
  for (const auto& [rules, stratum] : strata) {
    invariant(rules.draws == SampleRules::current().draws, "we know the draws of every sample");
    all.push_back(stratum.table(stratum.level_for(level), {*this, options.seed, threads}));
  }
  return all;
}

std::vector<SampledUnit> SketchData::sampled_units() const try {
  std::vector<SampledUnit> units;
  for (const std::shared_ptr<const SampleTable>& table : tables(Level::whole)) {  // the strata keep them
    const auto earlier_strata = std::ssize(units);
    for (const Block& block : table->blocks)
      block.for_each_with_xml([&](const SampledUnit& unit) { units.push_back(unit); });
    std::ranges::inplace_merge(units, units.begin() + earlier_strata, {}, &KeptUnit::shard);
  }
  if (!std::ranges::is_sorted(units, {}, &KeptUnit::place)) ByteReader::refuse("its records are out of order");
  return units;
} catch (const MalformedArchive& error) {
  fail(Fault::input, "the sketch is damaged: {}", error.what());
}

const Context& SketchData::context(std::uint64_t id) const {
  for (const auto& [rules, stratum] : strata) {
    const Contexts& contexts = stratum.contexts();
    if (const auto found = contexts.find(id); found != contexts.end()) return found->second;
  }
  return inclusion_contexts.at(id);
}

std::vector<Ancestor> SketchData::ancestors(std::uint64_t shard, std::uint64_t innermost) const {
  const Shard& own = shards.at(shard);
  std::vector<Ancestor> all = ancestors_of_input(own.input);
  const auto in_other_shards = std::ssize(all);
  for (std::uint64_t id = innermost; id != 0; id = context(id).parent) all.push_back({id, context(id).bytes, &own});
  std::reverse(all.begin() + in_other_shards, all.end());
  return all;
}

void SketchData::load_samples() const {
  std::ignore = *nodes;
  std::ignore = *distinct;
  for (const auto& [rules, stratum] : strata) std::ignore = stratum.sample();
}

}  // namespace statsreduce
