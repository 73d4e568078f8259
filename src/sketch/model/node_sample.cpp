#include "sketch/model/node_sample.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "statsreduce/options.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

using Slots = std::array<std::string_view, 32>;

/// The slot of what has slot `inner` in a neighbourhood that is put at slot `outer`.
unsigned nested_slot(unsigned outer, unsigned inner) { return ((outer - 1) << Neighbourhood::distance(inner)) + inner; }

void fill(Slots& slots, const Neighbourhood& from, unsigned at, const NodeSample& sample) {
  const auto within_reach = [&](unsigned slot) { return Neighbourhood::distance(slot) <= sample.depth; };
  const Slots own = from.by_slot();
  for (unsigned slot = 1; slot < own.size(); ++slot) {
    if (!own[slot].empty() && within_reach(nested_slot(at, slot))) slots[nested_slot(at, slot)] = own[slot];
  }
  for (const Neighbourhood::Hole& hole : from.holes) {
    const auto patch = sample.patches.find(hole.patch);
    const unsigned slot = nested_slot(at, hole.slot);
    if (patch != sample.patches.end() && within_reach(slot)) fill(slots, patch->second.neighbourhood, slot, sample);
  }
}

void append_in_document_order(std::string& nodes, const Slots& slots, unsigned slot) {
  if (slot >= slots.size() || slots[slot].empty()) return;
  nodes.append({Neighbourhood::kSeparator, static_cast<char>(slot)}).append(slots[slot]);
  append_in_document_order(nodes, slots, 2 * slot);
  append_in_document_order(nodes, slots, 2 * slot + 1);
}

/// Appends a slot and what follows it in document order. `cursor` is in its parent, before and after.
void append_without_dropped(std::string& nodes, const Slots& slots, unsigned slot, DropCursor& cursor) {
  if (slot >= slots.size()) return;
  if (!slots[slot].empty())  // after a hole, the siblings go on
    nodes.append({Neighbourhood::kSeparator, static_cast<char>(slot)}).append(cursor.apply(slots[slot]));
  if (next_markup(slots[slot], 0).kind == Markup::start_tag) {
    append_without_dropped(nodes, slots, 2 * slot, cursor);
    cursor.leave();
  }
  append_without_dropped(nodes, slots, 2 * slot + 1, cursor);
}

void complete(SampledNode& node, const NodeSample& sample, const std::vector<std::uint64_t>& unplaced) {
  if (!node.neighbourhood.holes.empty()) {
    Slots slots;
    fill(slots, node.neighbourhood, 1, sample);
    Neighbourhood whole;
    append_in_document_order(whole.nodes, slots, 1);
    std::ranges::copy_if(node.neighbourhood.holes, std::back_inserter(whole.holes),
                         [&](const Neighbourhood::Hole& hole) {
                           return std::ranges::binary_search(
                               unplaced, patch_after_inclusion(hole.patch));  // the function is its own inverse
                         });
    node.neighbourhood = std::move(whole);
  }
  while (node.ends_in != 0) {
    const SampledNode& rest = sample.patches.at(node.ends_in);
    node.below.merge(rest.below);
    node.end = rest.end;
    node.ends_in = rest.ends_in;
  }
}

}  // namespace

std::array<std::string_view, 32> Neighbourhood::by_slot() const {
  Slots slots;
  for (const std::string_view node : split(nodes, kSeparator))
    slots[static_cast<unsigned char>(node.front()) % slots.size()] = node.substr(1);
  return slots;
}

void Neighbourhood::drop_values(const DropCursor& parent) {
  DropCursor cursor = parent;
  std::string kept;
  append_without_dropped(kept, by_slot(), 1, cursor);
  nodes = std::move(kept);
}

std::vector<std::string_view> SampledNode::ancestor_names() const {
  return split(std::string_view(path).substr(0, path.rfind('/')), '/');
}

std::uint32_t NodeSample::charge(const SampledNode& node) const {
  if (capacity > SketchOptions().nodes) return 1;
  constexpr std::size_t bytes_of_one = 640;
  const std::string& nodes = node.neighbourhood.nodes;
  const std::size_t own = std::min(nodes.find(Neighbourhood::kSeparator, 1), nodes.size());
  return static_cast<std::uint32_t>(1 + (own + node.path.size()) / bytes_of_one);
}

void NodeSample::merge(NodeSample&& other) {
  const bool shrinks = capacity != other.capacity;
  capacity = std::min(capacity, other.capacity);
  trimmed |= other.trimmed;
  kept.merge(std::move(other.kept));
  if (shrinks) {
    for (auto& entry : kept.entries()) entry.charge = charge(entry.item);
    kept.raise(0);
  }
  kept.trim(capacity);
  patches.merge(other.patches);
}

void NodeSample::stitch(const std::vector<std::uint64_t>& unplaced) {
  kept.trim(capacity);
  std::ranges::sort(kept.entries(), {},
                    [](const auto& entry) { return std::pair(entry.item.shard, entry.item.begin); });
  for (auto& entry : kept.entries()) complete(entry.item, *this, unplaced);
  std::map<std::uint64_t, SampledNode> needed;
  for (const std::uint64_t id : unplaced) {
    if (const auto patch = patches.find(id); patch != patches.end())
      complete(needed[id] = patch->second, *this, unplaced);
  }
  patches = std::move(needed);
}

}  // namespace statsreduce
