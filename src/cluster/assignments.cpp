#include "cluster/assignments.hpp"

#include <algorithm>
#include <set>

namespace statsreduce {
namespace {

/// The threads that can read the same inputs, by load.
using Loads = std::multiset<std::pair<double, std::size_t>>;  // load and rank

void give(Loads& loads, Assignment assignment, double cost, std::vector<Assignment>& assignments) {
  auto least = loads.extract(loads.begin());
  least.value().first += cost;
  assignment.rank = least.value().second;
  loads.insert(std::move(least));
  assignments.push_back(assignment);
}

/// The load that the threads below it reach when `bytes` are poured in.
double level_after(const Loads& loads, double bytes) {
  double count = 0;
  for (const auto& [load, rank] : loads) {
    if (count > 0 && load >= bytes / count) break;
    bytes += load;
    ++count;
  }
  return bytes / count;
}

void pour(Loads& loads, const std::vector<Assignment>& large, std::uint64_t least_piece,
          std::vector<Assignment>& assignments) {
  double bytes = 0;
  for (const Assignment& assignment : large) bytes += static_cast<double>(assignment.end - assignment.begin);
  const double level = level_after(loads, bytes);
  for (Assignment rest : large) {
    while (rest.begin < rest.end) {
      const auto room = std::max(least_piece, static_cast<std::uint64_t>(std::max(0.0, level - loads.begin()->first)));
      Assignment piece = rest;
      if (rest.end - rest.begin >= room + least_piece) piece.end = rest.begin + room;
      give(loads, piece, static_cast<double>(piece.end - piece.begin), assignments);
      rest.begin = piece.end;
      rest.from_cut = true;
    }
  }
}

}  // namespace

double cost_of(const SiteRoster& site, const Assignment& assignment) {
  const Input& input = site.inputs[assignment.input].input;
  return input.cost() - static_cast<double>(input.bytes - (assignment.end - assignment.begin));
}

void sort_costliest_first(const SiteRoster& site, std::vector<Assignment>& assignments) {
  const auto cost = [&](const Assignment& assignment) { return cost_of(site, assignment); };
  const auto small = std::ranges::stable_partition(
      assignments, [](double one) { return one > 4 * Input::kCostOfOpening; }, cost);
  std::ranges::stable_sort(assignments.begin(), small.begin(), std::greater(), cost);
}

std::vector<Assignment> all_work(const SiteRoster& site) {
  std::vector<Assignment> work;
  for (std::size_t input = 0; input < site.inputs.size(); ++input)
    work.push_back({input, 0, site.inputs[input].input.bytes});
  return work;
}

std::vector<Assignment> work_left(const SiteRoster& site, const std::vector<StoredPart>& parts,
                                  std::map<std::size_t, std::vector<Cut>>& cuts) {
  std::map<std::string_view, std::map<std::uint64_t, const ReadRange*>> done;
  for (const StoredPart& part : parts) {
    for (const ReadRange& range : part.ranges) done[range.input][range.from.offset] = &range;
  }
  std::vector<Assignment> work;
  for (Assignment rest : all_work(site)) {
    bool ended = false;
    if (const auto ranges = done.find(site.inputs[rest.input].input.canonical); ranges != done.end()) {
      for (const auto& [offset, range] : ranges->second) {
        if (offset > rest.begin) work.push_back({rest.input, rest.begin, offset});
        if (offset > rest.begin) cuts[rest.input].push_back(range->from);
        ended = range->to.offset == 0;
        if (!ended) cuts[rest.input].push_back(range->to);
        rest.begin = range->to.offset;
      }
    }
    if (!ended) work.push_back(rest);
  }
  return work;
}

std::vector<Assignment> assign_work(const Roster& roster, const SiteRoster& site, std::vector<Assignment> work,
                                    std::uint64_t least_piece) {
  std::map<std::vector<std::size_t>, std::vector<Assignment>> by_readers;
  for (const Assignment& assignment : work) by_readers[site.inputs[assignment.input].readers].push_back(assignment);
  work.clear();
  for (auto& [readers, theirs] : by_readers) {
    Loads loads;
    for (const std::size_t rank : site.team) {
      if (!readers.empty() && !std::ranges::binary_search(readers, rank)) continue;
      for (unsigned thread = 0; thread < roster.ranks[rank].threads; ++thread) loads.emplace(0, rank);
    }
    sort_costliest_first(site, theirs);
    std::vector<Assignment> large;
    for (const Assignment& assignment : theirs) {
      const std::uint64_t bytes = assignment.end - assignment.begin;
      if (bytes >= 2 * least_piece && site.inputs[assignment.input].input.cost_per_byte() == 1) {
        large.push_back(assignment);
      } else {
        give(loads, assignment, cost_of(site, assignment), work);
      }
    }
    pour(loads, large, least_piece, work);
  }
  return work;
}

}  // namespace statsreduce
