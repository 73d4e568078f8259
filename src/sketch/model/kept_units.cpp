#include "sketch/model/kept_units.hpp"

#include <algorithm>
#include <cstring>

#include "base/memory.hpp"

namespace statsreduce {

void KeptUnits::add(KeptUnit unit, std::string_view bytes, std::uint64_t room) {
  // One allocation, which the system backs only as it is used, instead of copying at each doubling.
  constexpr std::size_t small = 1 << 20;
  constexpr std::uint64_t most_room = 256 << 20;
  if (bytes_.size() + bytes.size() > std::max(bytes_.capacity(), small))
    reserve_large(bytes_, std::max(2 * bytes_.size() + bytes.size(), std::min(room, most_room)));
  if (units_.size() == units_.capacity() && units_.size() * sizeof unit >= small)
    reserve_large(units_, std::max(2 * units_.size(), std::min(room, most_room) / 2 / sizeof unit));
  unit.length = static_cast<std::uint32_t>(bytes.size());
  units_.push_back(unit);
  bytes_ += bytes;
}

void KeptUnits::append(KeptUnits&& other) {
  const KeptUnits theirs = std::move(other);
  units_.insert(units_.end(), theirs.units_.begin(), theirs.units_.end());
  bytes_ += theirs.bytes_;
}

void KeptUnits::compact(NewPlaces& places) {
  std::uint32_t count = 0;
  char* to = bytes_.data();
  const char* from = to;
  for (std::size_t old = 0; old < units_.size();) {
    // Neighbours that stay move together.
    const char* const first = from;
    for (; old < units_.size() && places[old] != kDiscarded; ++old) {
      from += units_[old].length;
      places[old] = count;
      units_[count++] = units_[old];
    }
    if (to != first) std::memmove(to, first, static_cast<std::size_t>(from - first));
    to += from - first;
    for (; old < units_.size() && places[old] == kDiscarded; ++old) from += units_[old].length;
  }
  units_.resize(count);
  bytes_.resize(static_cast<std::size_t>(to - bytes_.data()));
}

void KeptUnits::release_spare() {
  release_unused(units_);
  release_unused(bytes_);
}

KeptUnits::NewPlaces KeptUnits::sort() {
  if (std::ranges::is_sorted(units_, {}, &KeptUnit::place)) return {};
  // A thread keeps units in order, and the pieces that threads read do not overlap. So whole stretches are moved,
  // each as far as the next one's first unit.
  struct Stretch {
    std::uint32_t first, end;
    std::size_t first_byte;
  };
  std::vector<Stretch> stretches;
  std::size_t byte = 0;
  for (std::uint32_t i = 0; i < units_.size(); byte += units_[i++].length) {
    const bool goes_on = i > 0 && units_[i].shard == units_[i - 1].shard && units_[i].offset > units_[i - 1].offset;
    if (!goes_on) stretches.push_back({i, i, byte});
    ++stretches.back().end;
  }
  const auto next_of = [&](const Stretch& stretch) { return units_[stretch.first].place(); };
  std::ranges::make_heap(stretches, std::greater(), next_of);
  NewPlaces places(units_.size());
  KeptUnits sorted;
  reserve_large(sorted.units_, units_.size());
  reserve_large(sorted.bytes_, bytes_.size());
  while (!stretches.empty()) {
    std::ranges::pop_heap(stretches, std::greater(), next_of);
    Stretch& least = stretches.back();
    const std::size_t first_byte = least.first_byte;
    do {
      places[least.first] = static_cast<std::uint32_t>(sorted.units_.size());
      least.first_byte += sorted.units_.emplace_back(units_[least.first++]).length;
    } while (least.first < least.end && (stretches.size() == 1 || next_of(least) < next_of(stretches.front())));
    sorted.bytes_.append(bytes_, first_byte, least.first_byte - first_byte);
    if (least.first == least.end) {
      stretches.pop_back();
    } else {
      std::ranges::push_heap(stretches, std::greater(), next_of);
    }
  }
  *this = std::move(sorted);
  return places;
}

void KeptUnits::rewrite(const std::function<std::string(KeptUnit&, std::string_view)>& change) {
  std::string changed;
  std::size_t byte = 0;
  for (KeptUnit& unit : units_) {
    const std::string own = change(unit, bytes().substr(byte, unit.length));
    byte += std::exchange(unit.length, static_cast<std::uint32_t>(own.size()));
    changed += own;
  }
  bytes_ = std::move(changed);
}

}  // namespace statsreduce
