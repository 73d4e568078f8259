#include "pass/read_range.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"

namespace statsreduce {

ConfirmedRanges::ConfirmedRanges(const std::vector<ReadRange>& ranges) {
  std::map<std::string_view, std::multimap<std::uint64_t, const ReadRange*>> by_input;
  for (const ReadRange& range : ranges) by_input[range.input].emplace(range.from.offset, &range);
  for (const auto& [input, by_offset] : by_input) {
    std::vector<Cut> starts;
    for (Cut at;;) {
      const auto [first, last] = by_offset.equal_range(at.offset);
      const auto next = std::find_if(first, last, [&](const auto& entry) { return entry.second->from == at; });
      invariant(next != last, "a piece begins where another ends");
      const ReadRange& range = *next->second;
      if (!range.error.empty()) {
        failures_.push_back(range);
        break;
      }
      starts.push_back(std::exchange(at, range.to));
      if (at.offset == 0) {
        starts_.emplace(input, std::move(starts));
        break;
      }
    }
  }
}

bool ConfirmedRanges::holds(const ReadRange& range) const {
  const auto chain = starts_.find(range.input);
  return chain != starts_.end() && std::ranges::find(chain->second, range.from) != chain->second.end();
}

}  // namespace statsreduce
