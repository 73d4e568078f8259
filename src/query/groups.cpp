#include "query/groups.hpp"

namespace statsreduce {
namespace {

void merge_tallies(std::vector<Tally>& tallies, std::vector<Tally>& others) {
  tallies.resize(std::max(tallies.size(), others.size()));
  for (std::size_t i = 0; i < others.size(); ++i) tallies[i].merge(std::move(others[i]));
}

}  // namespace

void Tally::add_date(std::string_view date) {
  if (first_date.empty() || date < first_date) first_date = date;
  if (date > last_date) last_date = date;
}

void Tally::merge(Tally&& other) {
  sum.add(other.sum);
  count += other.count;
  values.insert(values.end(), other.values.begin(), other.values.end());
  missing += other.missing;
  dates += other.dates;
  range.merge(other.range);
  if (!other.first_date.empty()) add_date(other.first_date), add_date(other.last_date);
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
  if (!other.error.empty() && (error.empty() || other.error_place < error_place)) {
    error = std::move(other.error);
    fault = other.fault;
    error_place = std::move(other.error_place);
  }
}

}  // namespace statsreduce
