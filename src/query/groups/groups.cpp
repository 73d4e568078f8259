#include "query/groups/groups.hpp"

#include <array>

#include "base/invariant.hpp"
#include "statsreduce/error.hpp"

namespace statsreduce {

void merge_logs(std::vector<ConversionLog>& logs, const std::vector<ConversionLog>& others) {
  logs.resize(std::max(logs.size(), others.size()));
  for (std::size_t i = 0; i < others.size(); ++i) {
    for (const auto& [where, conversions] : others[i]) logs[i][where].merge(conversions);
  }
}

std::vector<std::string_view> key_parts(std::string_view key, std::size_t dimensions) {
  std::vector<std::string_view> parts(dimensions);
  for (std::string_view& part : parts) {
    part = key.substr(0, key.find(kKeySeparator));
    key.remove_prefix(std::min(part.size() + 1, key.size()));
  }
  return parts;
}

void FirstError::merge(FirstError&& other) {
  if (!other.message.empty() && (message.empty() || other.place < place)) *this = std::move(other);
}

void FirstError::rethrow() const {
  if (!message.empty()) throw Error(static_cast<Fault>(fault), message);
}

void Groups::check_limit() {
  std::uint64_t kept = keys.size();
  for (const Tallies& of_measure : tallies) kept += of_measure.kept();
  too_many = too_many || kept > most_kept;
  if (!too_many || kept == 0) return;
  keys = {};
  support = {};
  tallies = std::vector<Tallies>(tallies.size());
}

void Groups::merge(Groups&& other) {
  invariant(tallies.size() == other.tallies.size(), "only the groups of one query merge");
  std::vector<GroupId> places(other.keys.size());
  for (GroupId group = 0; group < places.size(); ++group) places[group] = keys.add(other.keys[group]);
  support.merge(std::move(other.support), places, [](std::uint64_t& ours, std::uint64_t theirs) { ours += theirs; });
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    tallies[i].merge(std::move(other.tallies[i]), places, static_cast<std::uint32_t>(totals[i].sampled.get(0).size()));
    totals[i].merge(std::move(other.totals[i]), std::array<GroupId, 1>{});
  }
  overlap |= other.overlap;
  too_many |= other.too_many;
  merge_logs(conversions, other.conversions);
  error.merge(std::move(other.error));
  check_limit();
}

}  // namespace statsreduce
