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
  for (auto& [rules, stratum] : other.strata) strata.at(rules).sample->merge(std::move(*stratum.sample));
  for (auto& [rules, stratum] : strata) {
    if (stratum.sample->features().size() > options.size) stratum.sample->merge(RecordSample(options.size));
    stratum.update_extent();
  }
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
  for (auto& [rules, stratum] : strata) {
    stratum.sample->settle();
    stratum.update_extent();
  }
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

Stratum::Extent SketchData::extent() const {
  Stratum::Extent all;
  for (const auto& [rules, stratum] : strata) {
    all.whole = all.whole && stratum.extent.whole;
    all.units += stratum.extent.units;
    all.bytes += stratum.extent.bytes;
  }
  return all;
}

std::vector<SampledUnit> SketchData::sampled_units() const {
  std::vector<SampledUnit> units;
  for (const auto& [rules, stratum] : strata) {
    invariant(rules.draws == SampleRules::current().draws, "we know the draws of every sample");
    const RecordSample& sample = *stratum.sample;
    const std::vector<double> probabilities = sample.probabilities(options.seed);
    const auto earlier_strata = std::ssize(units);
    units.reserve(units.size() + probabilities.size());
    for (std::size_t i = 0; i < probabilities.size(); ++i)
      units.push_back({sample.units()[i], sample.bytes(sample.units()[i]), probabilities[i]});
    std::ranges::inplace_merge(units, units.begin() + earlier_strata, {}, &KeptUnit::shard);
  }
  return units;
}

const Context& SketchData::context(std::uint64_t id) const {
  for (const auto& [rules, stratum] : strata) {
    const Contexts& contexts = stratum.sample->contexts();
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
  for (const auto& [rules, stratum] : strata) std::ignore = *stratum.sample;
}

}  // namespace statsreduce
