#include "sketch/sketch.hpp"

#include <fmt/format.h>

#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "sketch/scrub.hpp"

namespace statsreduce {
namespace {

void add_names(NameSet& names, const PathNode& node) {
  for (const auto& [name, child] : node.children) {
    if (name == kPool) names = {{}, true};
    if (name.starts_with('@')) continue;
    names.add(NameSet::hash(name));
    add_names(names, child);
  }
}

void hang_from_leaf(PathNode& tree, const Leaf& leaf, PathNode&& documents) {
  PathNode* parent = &tree;
  for (const std::string& name : leaf.path) parent = &parent->child(name);
  parent->any_succession = true;  // the leaf's neighbours did not know the root's name
  for (auto& [name, root] : documents.children) {
    root.left_out = true;
    parent->child(name).merge(std::move(root));
  }
}

}  // namespace

SketchData::SketchData(const SketchOptions& chosen)
    : options{chosen}, records(chosen.size), nodes{.capacity = chosen.nodes, .depth = chosen.depth} {
  if (chosen.depth > 4) fail(Fault::usage, "-k can be at most 4");
  std::ranges::sort(options.drop);
}

void add_leaf(SketchData& sketch, std::uint64_t input, const Leaf& leaf) {
  const std::string& shard = sketch.shards.at(leaf.shard).name;
  if (const auto [entry, added] = sketch.leaves.try_emplace(input, leaf); !added) {
    fail(Fault::usage, "{} includes a shard that {} includes too; a shard can stand in one place only", shard,
         sketch.shards.at(entry->second.shard).name);
  }
}

void UnreadFiles::merge(const UnreadFiles& other) {
  if (other.count > 0 && (count == 0 || other.example < example)) example = other.example;
  count += other.count;
}

std::string UnreadFiles::note() const {
  return fmt::format("Not read: {} that may hold XML{} {}.", count_of(count, "file"), count == 1 ? "," : ", such as",
                     printable(example));
}

void SketchData::merge(SketchData&& other) {
  options.size = std::min(options.size, other.options.size);
  options.nodes = std::min(options.nodes, other.options.nodes);
  shards.merge(other.shards);
  for (const auto& [identity, piece] : other.shards) shards[identity].add_piece(piece);
  for (const auto& [input, leaf] : other.leaves) add_leaf(*this, input, leaf);
  grammars.merge(other.grammars);
  flaws.add(other.flaws);
  passed_over += other.passed_over;
  unread.merge(other.unread);
  joins_dropped_text |= other.joins_dropped_text;
  left_out.insert(left_out.end(), other.left_out.begin(), other.left_out.end());
  largest_unit = std::max(largest_unit, other.largest_unit);
  most_elements = std::max(most_elements, other.most_elements);
  summary.merge(std::move(other.summary));
  summary.prune();
  for (auto& [input, tree] : other.unplaced) {
    unplaced[input].merge(std::move(tree));
    unplaced[input].prune();
  }
  records.merge(std::move(other.records));
  nodes.merge(std::move(other.nodes));
}

void SketchData::adopt(SketchData&& child) {
  for (auto& [input, documents] : std::exchange(child.unplaced, {})) {
    const auto leaf = leaves.find(input);
    if (leaf == leaves.end()) {
      summary.merge(std::move(documents));
      continue;
    }
    add_names(leaf->second.below, documents);
    const auto own = unplaced.find(shards.at(leaf->second.shard).input);
    hang_from_leaf(own != unplaced.end() ? own->second : summary, leaf->second, std::move(documents));
  }
  merge(std::move(child));
}

void SketchData::complete() {
  std::vector<std::uint64_t> inputs;
  for (auto& [input, tree] : unplaced) {
    tree.prune();
    inputs.push_back(input);
  }
  nodes.stitch(inputs);
  std::ranges::sort(left_out);
  const DropRule drop(options.drop, UINT64_MAX);
  scrub_outline(*this, drop);
  if (!leaves.empty() && unplaced.empty()) scrub_samples(*this, drop);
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
  merge(std::move(other));
  complete();
}

std::vector<std::uint64_t> SketchData::shard_order() const {
  std::vector<std::tuple<std::uint32_t, std::string_view, std::string_view, std::uint64_t>> places;
  for (const auto& [identity, shard] : shards) places.emplace_back(shard.site, shard.canonical, shard.name, identity);
  std::ranges::sort(places);
  std::vector<std::uint64_t> order;
  order.reserve(places.size());
  for (const auto& place : places) order.push_back(std::get<3>(place));
  return order;
}

std::uint64_t SketchData::input_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [identity, shard] : shards) bytes += shard.bytes;
  return bytes;
}

const Leaf* SketchData::leaf_above(std::uint64_t shard) const {
  const auto leaf = leaves.find(shards.at(shard).input);
  return leaf == leaves.end() ? nullptr : &leaf->second;
}

std::vector<Ancestor> SketchData::ancestors(std::uint64_t shard, std::uint64_t context) const {
  std::vector<Ancestor> upwards;
  while (true) {
    for (; context != 0; context = records.contexts().at(context).parent)
      upwards.push_back({context, records.contexts().at(context).bytes, &shards.at(shard)});
    const Leaf* leaf = leaf_above(shard);
    if (leaf == nullptr) return {upwards.rbegin(), upwards.rend()};
    shard = leaf->shard;
    context = leaf->context;
  }
}

std::string SketchData::unread_dtd_note() const {
  std::set<std::string_view> names;
  for (const auto& [id, grammar] : grammars) {
    if (!grammar.unread.empty()) names.insert(grammar.unread);
  }
  if (names.empty()) return "";
  return fmt::format("The DTD {}{} was not read, so any attribute defaults in it are missing; --dtd FILE gives it.",
                     quote(*names.begin()), names.size() > 1 ? fmt::format(" (and {} more)", names.size() - 1) : "");
}

void SketchData::check_complete() const {
  const auto unfinished = [](const auto& entry) {
    return entry.item.ends_in != 0 || !entry.item.neighbourhood.holes.empty();
  };
  if (!unplaced.empty() || !nodes.patches.empty() || std::ranges::any_of(nodes.kept.entries(), unfinished))
    throw ReadError("it is an unfinished part of a checkpoint");
}

void SketchData::check_references() const {
  bool sound = options.depth <= 4 && nodes.depth == options.depth;
  for (const KeptUnit& unit : records.units()) sound = sound && shards.contains(unit.shard);
  for (const auto& entry : nodes.kept.entries()) sound = sound && shards.contains(entry.item.shard);
  for (const auto& [input, leaf] : leaves)
    sound = sound && shards.contains(leaf.shard) && records.contexts().contains(leaf.context);
  for (const auto& [identity, shard] : shards) {
    // A leaf is in an earlier site than what it names, so leaves form no cycle.
    const Leaf* leaf = sound ? leaf_above(identity) : nullptr;
    sound = sound && (leaf == nullptr || shards.at(leaf->shard).site < shard.site);
  }
  if (!sound) throw ReadError("it refers to a shard that it does not list");
}

}  // namespace statsreduce
