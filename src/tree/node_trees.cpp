#include "tree/node_trees.hpp"

#include "base/fail.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

/// Where each shard lies in the global tree. An offset x in a shard moves to
/// start + x + Σ over the shard's inclusions before x of the size of what hangs there.
class Composition {
 public:
  explicit Composition(const SketchData& sketch) : sketch_(sketch) {
    const std::vector<std::uint64_t> order = sketch.shard_order();
    for (const std::uint64_t shard : order) {
      if (const Inclusion* inclusion = sketch.inclusion_of(shard))
        shards_[inclusion->shard].included.emplace(inclusion->offset, shard);
    }
    std::uint64_t next = 0;
    for (const std::uint64_t shard : order) {
      if (sketch.inclusion_of(shard) == nullptr) next = lay_out(shard, next, "");
    }
  }

  [[nodiscard]] PlacedNode place(const SampledNode& node) const {
    const Laid& shard = shards_.at(node.shard);
    const auto shifted = [&](std::uint64_t offset) {
      return offset + std::prev(shard.shifts.lower_bound(offset + 1))->second;
    };
    PlacedNode placed{
        &node,     &sketch_.shards.at(node.shard), shifted(node.begin), shifted(node.end), shard.path + node.path,
        node.below};
    for (auto inclusion = shard.included.lower_bound(node.begin);
         inclusion != shard.included.end() && inclusion->first < node.end; ++inclusion) {
      placed.below.merge(sketch_.inclusion_of(inclusion->second)->below);
    }
    return placed;
  }

 private:
  struct Laid {
    std::multimap<std::uint64_t, std::uint64_t> included;  ///< By the inclusion's offset.
    std::map<std::uint64_t, std::uint64_t> shifts;         ///< From each offset on.
    std::string path;
  };

  /// Returns where the shard ends.
  std::uint64_t lay_out(std::uint64_t id, std::uint64_t shift, const std::string& path) {
    Laid& shard = shards_[id];
    shard.path = path;
    shard.shifts[0] = shift;
    for (const auto& [offset, child] : shard.included) {
      std::string path_above = path;
      for (const std::string& name : sketch_.inclusion_of(child)->path) path_above += '/' + name;
      shard.shifts[offset + 1] = shift = lay_out(child, shift + offset, path_above) - offset;
    }
    return shift + sketch_.shards.at(id).bytes;
  }

  const SketchData& sketch_;
  std::map<std::uint64_t, Laid> shards_;
};

void append_subtree(std::string& xml, const std::array<std::string_view, 32>& slots, std::size_t slot) {
  const Markup tag = next_markup(slots[slot], 0);
  xml += slots[slot];
  for (std::size_t child = 2 * slot; child < slots.size() && !slots[child].empty(); child = 2 * child + 1)
    append_subtree(xml, slots, child);
  if (tag.kind == Markup::start_tag) xml.append("</").append(tag.name()).append(">");
}

}  // namespace

std::vector<PlacedNode> place_nodes(const SketchData& sketch) {
  const Composition composition(sketch);
  std::vector<PlacedNode> nodes;
  for (const auto& entry : sketch.nodes->kept.entries()) nodes.push_back(composition.place(entry.item));
  std::ranges::sort(nodes, {}, &PlacedNode::begin);
  return nodes;
}

void for_each_neighbourhood(const SketchData& sketch, const std::set<std::string>& names, const BatchVisitor& visit) {
  const Projection everything = Projection::everything(TextNodes::none);
  TextShredder shredder(everything);
  Batch batch{.source = Batch::Source::node_sample};
  Tree& tree = batch.tree;
  const double probability = 1 / std::max(1.0, sketch.nodes->kept.threshold());
  std::string copy_above;
  std::string copy_below;
  for (const PlacedNode& placed : place_nodes(sketch)) {
    tree.rewind({});
    shredder.forget_if_full();
    tree.set_origin({0, placed.shard});
    std::string xml;
    const std::vector<std::string_view> path = split(placed.path, '/');
    for (std::size_t i = 0; i + 1 < path.size(); ++i) xml.append("<").append(path[i]).append(">");
    shredder.add_copy(tree, xml, copy_above);
    xml.clear();
    append_subtree(xml, placed.node->neighbourhood.by_slot(), 1);
    const NodeId id = tree.size();
    shredder.add_copy(tree, xml, copy_below);
    if (tree.size() == id) fail(Fault::input, "the sketch is damaged: a sampled node has no tag");
    for (const std::string& name : names) {
      if (std::ranges::binary_search(placed.below.hashes, NameSet::hash(name))) shredder.add_name_below(tree, id, name);
    }
    batch.units = {{id, id + 1, placed.node->begin, probability}};
    batch.shard = placed.shard;
    visit(batch);
  }
}

}  // namespace statsreduce
