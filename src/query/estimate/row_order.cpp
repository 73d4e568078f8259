#include "query/estimate/row_order.hpp"

#include <algorithm>

#include "statistics/cells.hpp"
#include "xpath/conversion.hpp"

namespace statsreduce {
namespace {

/// Where a key or an estimate sorts.
struct Rank {
  // The sections of a sorted table, from the top.
  static constexpr std::uint8_t kNumbers = 1;
  static constexpr std::uint8_t kTimes = 2;
  static constexpr std::uint8_t kTexts = 3;
  static constexpr std::uint8_t kAbsent = 4;

  std::uint8_t section = kAbsent;
  Number number;
  Instant instant;
  std::string_view text;

  auto operator<=>(const Rank&) const = default;

  /// Within its section. It never goes against the order.
  [[nodiscard]] double rounded() const {
    return section == kTimes ? static_cast<double>(instant.seconds) : number.real();
  }
  [[nodiscard]] double rounded_away() const {
    return number.is_wide() ? (number - Number::of_integer(static_cast<Int128>(number.real()))).real()
                            : static_cast<double>(instant.attoseconds);
  }
};

Rank rank_of_key(std::string_view key) {
  if (key.empty()) return {};
  if (const std::optional<Number> number = NumberRule().read(key)) return {Rank::kNumbers, *number, {}, key};
  if (const std::optional<WrittenTime> time = read_time_or_part(key)) {
    // A month sorts among the seasons, such as 2012-13, that are no month.
    if (!time->is_part()) return {Rank::kTimes, {}, time->instant, key};
  }
  return {Rank::kTexts, {}, {}, key};
}

Rank rank_of_estimate(const Measure& measure, const Value& value) {
  if (value.estimate) return {Rank::kNumbers, number_of(value)};
  // A distinct count may have only bounds. The lower is what the sample holds.
  if (measure.aggregate.kind == Aggregate::distinct && value.low) return {Rank::kNumbers, *value.low};
  if (!value.dates || value.dates->estimate.empty()) return {};
  return {Rank::kTimes, {}, place_in_time(value.dates->estimate)};
}

}  // namespace

void RowOrder::add(GroupId group, const Row& row) {
  const Rank estimate =
      plan_.sort_by ? rank_of_estimate(plan_.measures[*plan_.sort_by], row.values[*plan_.sort_by]) : Rank{};
  const Rank key = row.key.empty() ? Rank{} : rank_of_key(row.key[plan_.first_key].value_or(""));
  entries_.push_back({estimate.rounded(), key.rounded(), group, estimate.section, key.section});
  if (estimate.rounded_away() != 0) rounded_away_[group] = estimate.rounded_away();
}

bool RowOrder::is_before(const Entry& one, const Entry& other) const {
  if (one.estimate_section != other.estimate_section) return one.estimate_section < other.estimate_section;
  if (one.estimate != other.estimate) return (one.estimate < other.estimate) == plan_.query.ascending;
  if (!rounded_away_.empty()) {
    const auto rest_of = [&](const Entry& entry) {
      const auto found = rounded_away_.find(entry.group);
      return found != rounded_away_.end() ? found->second : 0;
    };
    if (rest_of(one) != rest_of(other)) return (rest_of(one) < rest_of(other)) == plan_.query.ascending;
  }
  return has_earlier_key(one, other);
}

bool RowOrder::has_earlier_key(const Entry& one, const Entry& other) const {
  if (one.key_section != other.key_section) return one.key_section < other.key_section;
  if (one.key != other.key) return one.key < other.key;
  const std::size_t dimensions = plan_.dimensions.size();
  if (dimensions == 1 && one.key_section == Rank::kTexts) return keys_[one.group] < keys_[other.group];
  const std::vector<std::string_view> ours = key_parts(keys_[one.group], dimensions);
  const std::vector<std::string_view> theirs = key_parts(keys_[other.group], dimensions);
  if (ours == theirs) return false;
  std::size_t differing = plan_.first_key;
  if (ours[differing] == theirs[differing])
    differing = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
  return rank_of_key(ours[differing]) < rank_of_key(theirs[differing]);
}

std::vector<GroupId> RowOrder::first(std::size_t most, const std::vector<std::uint8_t>& listed) && {
  std::vector<Entry> entries = std::move(entries_);
  std::erase_if(entries, [&](const Entry& entry) { return listed[entry.group] == 0; });
  const auto before = [&](const Entry& one, const Entry& other) { return is_before(one, other); };
  if (most < entries.size()) {
    std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(most), before);
    entries.resize(most);
  }
  std::ranges::sort(entries, before);
  std::vector<GroupId> order(entries.size());
  std::ranges::transform(entries, order.begin(), &Entry::group);
  return order;
}

}  // namespace statsreduce
