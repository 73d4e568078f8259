#pragma once

#include <deque>
#include <span>
#include <vector>

#include "statsreduce/error.hpp"
#include "tree/shredder.hpp"

namespace statsreduce {

/// One unit's nodes. Each node of a collection belongs to exactly one unit, and the document to that of its root.
struct UnitNodes {
  NodeId begin = 0;
  NodeId end = 0;
  std::uint64_t offset = 0;
  double probability = 1;

  [[nodiscard]] bool has(NodeId id) const { return id >= begin && id < end; }
  /// Its outermost element, if the projection keeps that.
  [[nodiscard]] NodeId root() const { return std::max<NodeId>(begin, 1); }
};

/// Units of one shard and one container, on a tree below their contexts. They are evaluated together:
///
///   node     0         1       2      3      4    5    6      7    8
///            document  orders  @shop  order  @id  qty  order  @id  qty
///   unit     none, in this batch      the first        the second
///
/// A unit can see its neighbours here, but no answer rests on that: `Reach` refuses a query that would look.
struct Batch {
  enum class Source : std::uint8_t {
    xml,
    record_sample,  ///< Values may have been dropped.
    node_sample,    ///< So too; and the one unit is one node, which has what is below it for its own.
  };
  static constexpr std::uint32_t kNoUnit = UINT32_MAX;

  Tree tree;
  std::vector<UnitNodes> units;  ///< In document order; one that has no wanted node may be left out.
  const Shard* shard = nullptr;
  Source source = Source::xml;
  NodeId context_nodes = 1;

  /// For each node, its place in `units` or `kNoUnit`. It is quickest for nodes in document order.
  [[nodiscard]] std::vector<std::uint32_t> owners(std::span<const NodeId> nodes) const;
  /// With just one of its units.
  [[nodiscard]] Batch only(std::size_t unit) const;
};

/// Calls `work` with the batch and, if that is an `Error`, with each of its units alone. So the error that comes out
/// is that of the first unit that has one, wherever batches begin and end.
template <class Work>
void with_first_error(const Batch& batch, const Work& work) {
  try {
    work(batch);
  } catch (const Error&) {
    if (batch.units.size() < 2) throw;
    for (std::size_t unit = 0; unit < batch.units.size(); ++unit) work(batch.only(unit));
    throw;
  }
}

/// Fills one batch after another. The contexts stay on the tree as long as they serve.
class BatchBuilder {
 public:
  /// An ancestor, with the place of its start tag if that is known.
  struct PlacedAncestor {
    Ancestor ancestor;
    std::optional<std::uint64_t> offset;
    std::uint64_t line = 0;
  };

  BatchBuilder(const Projection& projection, Batch::Source source);

  /// Whether a unit with this context in this shard can join the batch. A root has a batch of its own.
  [[nodiscard]] bool takes(std::uint64_t context, const Shard* shard) const {
    return context == context_ && context != 0 && shard == batch.shard;
  }
  /// For an empty batch. The ancestors come outermost first; for a container's own unit, the last is that container.
  void go_under(std::uint64_t context, const Shard* shard, std::span<const PlacedAncestor> ancestors);

  /// Adds a container's own unit, or one of its leading children: their nodes are on the tree already.
  void add_from_context(std::uint32_t leading_rank, std::uint64_t offset, double probability);
  /// Adds a record whose nodes have been put on the tree.
  void add_record(NodeId begin, NodeId end, std::uint64_t offset, double probability) {
    if (batch.context_nodes == 1) begin = 0;
    if (begin < end) batch.units.push_back({begin, end, offset, probability});
  }
  /// Takes the units out again.
  void clear();

  Batch batch;

 private:
  struct OpenAncestor {
    std::uint64_t context;
    std::string bytes;
    Tree::Mark mark;
  };

  const Projection everything_;
  TextShredder contexts_{everything_};
  std::deque<OpenAncestor> ancestors_;
  std::uint64_t context_ = 0;
};

}  // namespace statsreduce
