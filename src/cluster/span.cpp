#include "cluster/span.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace statsreduce {

Chains::Chains(const std::vector<Span>& spans) {
  std::map<std::string_view, std::multimap<std::uint64_t, const Span*>> by_input;
  for (const Span& span : spans) by_input[span.input].emplace(span.from.offset, &span);
  for (const auto& [input, by_offset] : by_input) {
    std::vector<Cut> starts;
    for (Cut at;;) {
      const auto [first, last] = by_offset.equal_range(at.offset);
      const auto next = std::find_if(first, last, [&](const auto& entry) { return entry.second->from == at; });
      if (next == last) throw std::logic_error("a piece ended where none began");
      const Span& span = *next->second;
      if (!span.error.empty()) {
        failures_.push_back(span);
        break;
      }
      starts.push_back(std::exchange(at, span.to));
      if (at.offset == 0) {
        starts_.emplace(input, std::move(starts));
        break;
      }
    }
  }
}

bool Chains::holds(const Span& span) const {
  const auto chain = starts_.find(span.input);
  return chain != starts_.end() && std::ranges::find(chain->second, span.from) != chain->second.end();
}

}  // namespace statsreduce
