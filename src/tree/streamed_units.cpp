#include "tree/streamed_units.hpp"

namespace statsreduce {

UnitNodes StreamedUnits::place(const Unit& unit) {
  const Shard& shard = reader_.shard();
  if (!tree_.is_under(reader_.context_id(), &shard)) {
    std::vector<Ancestor> ancestors = parents_.ancestors_of_input(shard.input);
    for (const Container& container : reader_.splitter().containers())
      ancestors.push_back({reader_.context_id(container), container.context, &shard});
    tree_.go_under(reader_.context_id(), &shard, ancestors);
  }
  return tree_.place(unit.kind, unit.leading_rank, unit.bytes);
}

}  // namespace statsreduce
