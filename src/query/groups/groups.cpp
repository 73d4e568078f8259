#include "query/groups/groups.hpp"

#include "base/invariant.hpp"

namespace statsreduce {
namespace {

void merge_tallies(std::vector<Tally>& tallies, std::vector<Tally>& others) {
  tallies.resize(std::max(tallies.size(), others.size()));
  for (std::size_t i = 0; i < others.size(); ++i) tallies[i].merge(std::move(others[i]));
}

}  // namespace

void merge_logs(std::vector<ConversionLog>& logs, const std::vector<ConversionLog>& others) {
  logs.resize(std::max(logs.size(), others.size()));
  for (std::size_t i = 0; i < others.size(); ++i) {
    for (const auto& [where, conversions] : others[i]) logs[i][where].merge(conversions);
  }
}

void Tally::merge(Tally&& other) {
  invariant(sampled.empty() && other.sampled.empty(), "only the tallies of an exact pass are merged");
  sum.merge(other.sum);
  count += other.count;
  values.insert(values.end(), other.values.begin(), other.values.end());
  missing += other.missing;
  dates += other.dates;
  range.merge(other.range);
  times.merge(other.times);
  distinct.merge(other.distinct);
}

void Groups::merge(Groups&& other) {
  by_key.merge(other.by_key);
  for (auto& [key, same] : other.by_key) {
    Group& group = by_key[key];
    group.support += same.support;
    merge_tallies(group.tallies, same.tallies);
  }
  merge_tallies(totals, other.totals);
  overlap |= other.overlap;
  merge_logs(conversions, other.conversions);
  if (!other.error.empty() && (error.empty() || other.error_place < error_place)) {
    error = std::move(other.error);
    fault = other.fault;
    error_place = std::move(other.error_place);
  }
}

}  // namespace statsreduce
