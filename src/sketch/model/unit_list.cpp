#include "sketch/model/unit_list.hpp"

#include <tuple>

namespace statsreduce {

void UnitList::add(const KeptUnit& unit, double probability) {
  const auto shared = [](const auto& of) { return std::tie(of.shard, of.context, of.leading_rank, of.kind); };
  if (runs_.empty() || unit.offset < last_offset_ || shared(unit) != shared(runs_.back())) {
    runs_.push_back({unit.shard, unit.context, unit.leading_rank, unit.kind});
    last_offset_ = 0;
  }
  ++runs_.back().units;
  const auto [place, is_new] = places_.add(std::bit_cast<std::uint64_t>(probability));
  if (is_new) {
    place = static_cast<std::uint32_t>(probabilities_.size());
    probabilities_.push_back(probability);
  }
  append_varint(unit.offset - std::exchange(last_offset_, unit.offset), numbers_);
  append_varint(unit.cost, numbers_);
  append_varint(place, numbers_);
}

std::uint64_t UnitList::size() const {
  std::uint64_t units = 0;
  for (const Run& run : runs_) units += run.units;
  return units;
}

void UnitList::for_each_kind(const std::function<void(const KeptUnit&)>& visit) const {
  for (const Run& run : runs_) visit(run.before_first());
}

}  // namespace statsreduce
