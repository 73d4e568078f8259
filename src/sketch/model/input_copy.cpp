#include "sketch/model/input_copy.hpp"

#include <algorithm>

#include "base/memory.hpp"

namespace statsreduce {
namespace {

/// Past the first size, a stretch would be copied as it grows. The next one then gets the second at once.
constexpr std::size_t kSmallStretch = 1 << 20;
constexpr std::size_t kLargeStretch = 16 << 20;

}  // namespace

void InputCopy::add(KeptUnit unit, std::string_view xml) {
  const bool goes_on = unit.place() > std::exchange(last_place_, unit.place());
  const bool is_full =
      goes_on && stretches_.back().xml.size() + xml.size() > std::max(kSmallStretch, stretches_.back().xml.capacity());
  if (!goes_on || is_full) stretches_.emplace_back();
  if (is_full) reserve_large(stretches_.back().xml, kLargeStretch);
  unit.cost = static_cast<std::uint32_t>(xml.size());
  stretches_.back().units.add(unit, 1);
  stretches_.back().xml += xml;
}

void InputCopy::clear() {
  for (Stretch& stretch : stretches_) {
    stretch.xml.clear();
    release_unused(stretch.xml);  // or the allocator would keep it
  }
  *this = {};
}

void InputCopy::merge(InputCopy&& other) {
  std::ranges::move(other.stretches_, std::back_inserter(stretches_));
  last_place_ = InputCopy().last_place_;
}

std::uint64_t InputCopy::units() const {
  std::uint64_t all = 0;
  for (const Stretch& stretch : stretches_) all += stretch.units.size();
  return all;
}

std::uint64_t InputCopy::bytes() const {
  std::uint64_t all = 0;
  for (const Stretch& stretch : stretches_) all += stretch.xml.size();
  return all;
}

void InputCopy::for_each(const std::function<void(const KeptUnit&, std::string_view)>& visit) const {
  struct Cursor {
    UnitList::Reader units;
    ByteReader xml;

    [[nodiscard]] auto place() const { return units.unit.place(); }
  };
  std::vector<Cursor> heap;
  for (const Stretch& stretch : stretches_) {
    Cursor cursor{UnitList::Reader(stretch.units), ByteReader(stretch.xml)};
    if (cursor.units.advance()) heap.push_back(cursor);
  }
  std::ranges::make_heap(heap, std::greater(), &Cursor::place);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater(), &Cursor::place);
    Cursor& least = heap.back();
    bool has_more = true;
    do {
      visit(least.units.unit, least.xml.take(least.units.unit.length));
      has_more = least.units.advance();
    } while (has_more && (heap.size() == 1 || least.place() < heap.front().place()));
    if (has_more) {
      std::ranges::push_heap(heap, std::greater(), &Cursor::place);
    } else {
      heap.pop_back();
    }
  }
}

}  // namespace statsreduce
