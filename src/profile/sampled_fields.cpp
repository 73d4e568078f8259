#include "profile/sampled_fields.hpp"

#include <cmath>

#include "base/text.hpp"
#include "profile/commonest_values.hpp"
#include "query/analysis/places.hpp"
#include "sketch/model/thresholds.hpp"
#include "tree/sampled_batches.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kBins = 24;

void add_to(FieldDescription::Histogram& histogram, double number, double weight) {
  const double low = histogram.low;
  const double high = histogram.high;
  // Amounts that span orders of magnitude would all fall in the first of equal bins.
  histogram.logarithmic = std::max(-low, high) > 300 * std::max({1.0, low, -high});
  // Halves cannot overflow when they are subtracted.
  const auto scaled = [&](double x) { return histogram.logarithmic ? std::asinh(x) : x / 2; };
  const double place = (scaled(number) - scaled(low)) / (scaled(high) - scaled(low));
  const std::size_t bin = place > 0 ? static_cast<std::size_t>(std::min(place, 1.0) * kBins) : 0;
  histogram.bins.resize(kBins);
  histogram.bins[std::min(bin, kBins - 1)] += weight;
}

/// Finds the folded path of each node of a tree, parents first. A path that the summary pooled has none.
class FoldFinder {
 public:
  explicit FoldFinder(PathDescription& documents) : of_node_{&documents} {}

  PathDescription* find(const Tree& tree, NodeId id) {
    of_node_.resize(tree.size());
    of_node_[id] = search(tree, id);
    return of_node_[id];
  }

 private:
  PathDescription* search(const Tree& tree, NodeId id) {
    const Node& node = tree[id];
    PathDescription* parent = of_node_[node.parent];
    if (parent == nullptr || node.path == nullptr) return nullptr;
    for (NodeId above = node.parent; above != 0 && node.kind == Node::element; above = tree[above].parent) {
      if (tree[above].path->local_hash == node.path->local_hash && tree[above].name() == node.name())
        return of_node_[above];
    }
    const auto [known, is_new] = known_.try_emplace({parent, node.path->hash});
    if (is_new) {
      const auto child = std::ranges::find(parent->children, node.path->name, &PathDescription::name);
      if (child != parent->children.end()) known->second = &*child;
    }
    return known->second;
  }

  std::vector<PathDescription*> of_node_;
  std::map<std::pair<const PathDescription*, std::uint64_t>, PathDescription*> known_;  ///< By parent and path.
};

class SampledFields {
 public:
  SampledFields(PathDescription& documents, const DescribeOptions& options) : folds_(documents), options_(options) {}

  void add(const Batch& batch) {
    const Tree& tree = batch.tree;
    for (NodeId id = 1; id < batch.context_nodes; ++id) folds_.find(tree, id);
    for (const UnitNodes& unit : batch.units) {
      ++units_;
      for (NodeId id = unit.root(); id < unit.end; ++id) {
        PathDescription* path = folds_.find(tree, id);
        if (path == nullptr || !path->field.has_many_values || path->field.kind == FieldDescription::Kind::dropped)
          continue;
        const bool is_leaf = !tree[id].in_parts && tree.first_child(id) == tree.end(id);
        if (is_leaf) add_value(*path, trim(tree.value(id, scratch_)), unit.probability);
      }
    }
  }

  void finish(const SketchData& sketch) && {
    // A fold has some of the paths of its name.
    const PathIndex index(sketch.summary);
    std::map<std::string_view, double> most_in_unit;
    for (PathId id = 1; id < index.size(); ++id)
      most_in_unit[index[id].name] += most_in_one_unit(index, id, sketch, true);
    const Thresholds thresholds(sketch, Level::names);
    for (auto& [path, values] : commonest_) {
      const double most =
          std::min(most_in_unit[path->name] + most_in_unit[kPool], static_cast<double>(sketch.most_elements));
      const double unsampled = unsampled_count_weight(std::min(thresholds.elements(), most * thresholds.uniform()));
      path->field.commonest = std::move(values).finish(unsampled, path->field.count);
    }
  }

 private:
  void add_value(PathDescription& path, std::string_view value, double probability) {
    FieldDescription& field = path.field;
    if (options_.histograms && field.numbers > 0) {
      const ParsedValue parsed = parse_value(value);
      if (parsed.kind == ValueKind::number) add_to(field.histogram, parsed.number, 1 / probability);
    }
    const bool is_kept = !value.empty() && !has_dropped_text(value);
    if (options_.commonest && field.longest <= kLongestKeptValue && is_kept)
      commonest_[&path].add(value, units_, probability);
  }

  FoldFinder folds_;
  const DescribeOptions& options_;
  std::unordered_map<PathDescription*, CommonestValues> commonest_;
  std::uint64_t units_ = 0;
  std::string scratch_;
};

}  // namespace

void add_from_sample(PathDescription& documents, const SketchData& sketch, const DescribeOptions& options) {
  if (!options.histograms && !options.commonest) return;
  const Projection everything = Projection::everything(TextNodes::none);
  const SampledBlocks blocks(sketch, Level::names);
  SampledFields fields(documents, options);
  for (std::size_t block = 0; block < blocks.size(); ++block)
    blocks.for_each_batch(block, everything, [&](const Batch& batch) { fields.add(batch); });
  std::move(fields).finish(sketch);
}

}  // namespace statsreduce
