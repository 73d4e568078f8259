#include "query/streamed_units.hpp"

namespace statsreduce {
namespace {

class Skipper final : public PieceReader {
 public:
  explicit Skipper(const SiteReading& reading) : options_(reading.sketch) {}
  std::optional<Cut> read(const Piece& /*piece*/) override { return std::nullopt; }
  Partial take() override { return {SketchData(options_), nullptr}; }

 private:
  SketchOptions options_;
};

}  // namespace

Owned StreamedUnits::place(const Unit& unit) {
  if (!tree_.is_under(context_id(), &shard())) {
    std::vector<Ancestor> ancestors;
    if (const auto leaf = leaves_.leaves.find(input_); leaf != leaves_.leaves.end()) {
      ancestors = leaves_.ancestors(leaf->second.shard, leaf->second.context);
    }
    for (const Container& container : splitter_.containers())
      ancestors.push_back({combine(shard_, container.offset), container.context, &shard()});
    tree_.go_under(context_id(), &shard(), ancestors);
  }
  return tree_.place(unit.kind, unit.leading_rank, unit.bytes);
}

std::unique_ptr<PieceReader> make_leaf_finder(const SiteReading& reading) {
  if (reading.find_leaf) return std::make_unique<Outliner>(reading);
  return std::make_unique<Skipper>(reading);
}

}  // namespace statsreduce
