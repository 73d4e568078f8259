#include "stream/histograms.hpp"

#include <algorithm>
#include <cmath>

namespace statsreduce {

std::uint32_t Histogram::buckets_per_size(double epsilon) {
  return static_cast<std::uint32_t>(std::ceil(std::ceil(1 / epsilon) / 2)) + 1;
}

void Histogram::add(Time time, std::uint32_t most) {
  const std::uint32_t room = most + 1;
  const auto wrapped = [room](std::uint32_t place) { return place >= room ? place - room : place; };
  if (rings_.empty()) first_ = time;
  for (std::size_t size = 0;; ++size) {
    if (size == rings_.size()) {
      rings_.emplace_back();
      stamps_.resize(stamps_.size() + room);
    }
    auto& [oldest, count] = rings_[size];
    Time* const ring = &stamps_[size * room];
    ring[wrapped(oldest + count)] = time;
    if (++count <= most) return;
    time = ring[wrapped(oldest + 1)];  // the two oldest become one of twice the size
    oldest = wrapped(oldest + 2);
    count -= 2;
  }
}

template <class Visit>
void Histogram::for_each_bucket(std::uint32_t most, Visit visit) const {
  for (std::size_t size = rings_.size(); size-- > 0;) {
    const auto [oldest, count] = rings_[size];
    for (std::uint32_t i = oldest; i < oldest + count; ++i)
      visit(stamps_[size * (most + 1) + (i > most ? i - most - 1 : i)], std::uint64_t{1} << size);
  }
}

double Histogram::count_since(Time since, std::uint32_t most) const {
  double total = 0;
  for_each_bucket(most, [&](Time stamp, std::uint64_t size) {
    // The straddling bucket has between 1 and all of its arrivals in the range.
    if (stamp >= since)
      total += total == 0 && first_ < since ? static_cast<double>(size + 1) / 2 : static_cast<double>(size);
  });
  return total;
}

void Histogram::replay(Time since, std::uint32_t most, std::vector<std::pair<Time, std::uint64_t>>& arrivals) const {
  Time start = first_;
  for_each_bucket(most, [&](Time stamp, std::uint64_t size) {
    if (stamp >= since) {
      arrivals.emplace_back(start, size / 2);
      arrivals.emplace_back(stamp, size - size / 2);
    }
    start = stamp;
  });
}

void HistogramGrid::add_to(Counters& cells, Time since) const {
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) cells[cell] += cells_[cell].count_since(since, most_);
}

void HistogramGrid::merge(const HistogramGrid& other, Time since) {
  levels_ = std::max(levels_, other.levels_) + 1;
  std::vector<std::pair<Time, std::uint64_t>> arrivals;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    arrivals.clear();
    cells_[cell].replay(since, most_, arrivals);
    other.cells_[cell].replay(since, most_, arrivals);
    std::ranges::sort(arrivals);
    cells_[cell] = {};
    for (const auto& [time, count] : arrivals) {
      for (std::uint64_t i = 0; i < count; ++i) cells_[cell].add(time, most_);
    }
  }
}

}  // namespace statsreduce
