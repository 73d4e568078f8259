#include "query/groups/tallies.hpp"

#include <cstring>

#include "base/memory.hpp"

namespace statsreduce {

void Tallies::add_distinct(GroupId group, std::string_view value) {
  key_.assign(reinterpret_cast<const char*>(&group), sizeof group).append(value);
  const std::uint32_t known = distinct_values_.size();
  if (distinct_values_.add(key_) == known) ++distinct[group];
}

Tally Tallies::of(GroupId group) const {
  Tally tally{sum.get(group),     squares.get(group),        count.get(group),   values.get(group),
              sampled.get(group), sampled_values.get(group), missing.get(group), dates.get(group),
              range.get(group),   times.get(group),          distinct.get(group)};
  if (counts_only) tally.sum.add(tally.count);
  if (tally.range.count == 0) tally.range.count = static_cast<std::uint64_t>(tally.count);
  return tally;
}

void Tallies::merge(Tallies&& other, std::span<const GroupId> places, std::uint32_t in_totals) {
  for (GroupId group = 0; group < other.sampled_values.size(); ++group) {
    const std::size_t units_before = sampled.get(places[group]).size();
    for (const auto& [value, unit] : other.sampled_values.get(group))
      sampled_values[places[group]].emplace_back(value, units_before + unit);
  }
  sampled.merge(std::move(other.sampled), places,
                [&](std::vector<Tally::Sampled>& ours, std::vector<Tally::Sampled>& theirs) {
                  for (Tally::Sampled& unit : theirs) unit.in_totals += in_totals;
                  // Ample room costs nothing until it is used, and then comes in large pages.
                  const std::size_t both = ours.size() + theirs.size();
                  if (both > ours.capacity())
                    reserve_large(ours, std::min<std::size_t>(32 * both, 2 * both + (1 << 20)));
                  ours.insert(ours.end(), theirs.begin(), theirs.end());
                });
  const auto merged = [](auto& ours, const auto& theirs) { ours.merge(theirs); };
  const auto added = [](double& ours, double theirs) { ours += theirs; };
  sum.merge(std::move(other.sum), places, merged);
  squares.merge(std::move(other.squares), places, merged);
  range.merge(std::move(other.range), places, merged);
  times.merge(std::move(other.times), places, merged);
  count.merge(std::move(other.count), places, added);
  missing.merge(std::move(other.missing), places, added);
  dates.merge(std::move(other.dates), places, added);
  values.merge(std::move(other.values), places, [](std::vector<Number>& ours, std::vector<Number>& theirs) {
    if (ours.size() < theirs.size()) ours.swap(theirs);
    ours.insert(ours.end(), theirs.begin(), theirs.end());
  });
  kept_values += other.kept_values;
  for (std::uint32_t i = 0; i < other.distinct_values_.size(); ++i) {
    const std::string_view key = other.distinct_values_[i];
    GroupId group = 0;
    std::memcpy(&group, key.data(), sizeof group);
    add_distinct(places[group], key.substr(sizeof group));
  }
}

}  // namespace statsreduce
