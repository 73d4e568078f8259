#include "cluster/assignments.hpp"

#include <algorithm>
#include <cmath>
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

bool may_be_cut(const SiteRoster& site, const Assignment& assignment, std::uint64_t piece) {
  return (assignment.end - assignment.begin) / 2 >= piece && site.inputs[assignment.input].input.cost_per_byte() == 1;
}

/// Large enough to spread the cost of starting, and small enough that its rows can wait in memory.
double cost_of_a_run(double total, std::size_t threads, const PassPolicy& policy) {
  constexpr double largest = 64 << 20;
  const double each = total / static_cast<double>(threads);
  return std::max(static_cast<double>(policy.least_piece), policy.few_cuts ? each : std::min(each / 4, largest));
}

/// `threads` has the rank of each thread, in rising order.
void deal_in_order(const SiteRoster& site, const std::vector<Assignment>& work, const std::vector<std::size_t>& threads,
                   const PassPolicy& policy, std::vector<Assignment>& assignments) {
  double total = 0;
  for (const Assignment& assignment : work) total += cost_of(site, assignment);
  const auto least = static_cast<std::uint64_t>(cost_of_a_run(total, threads.size(), policy) * 0.99);
  double dealt = 0;
  for (const Assignment& whole : work) {
    const std::uint64_t bytes = whole.end - whole.begin;
    const bool is_cut = threads.size() > 1 && !policy.one_thread && may_be_cut(site, whole, least);
    const std::uint64_t pieces = is_cut ? bytes / least : 1;
    for (std::uint64_t i = 0; i < pieces; ++i) {
      const double cost = cost_of(site, whole) / static_cast<double>(pieces);
      const auto thread = static_cast<std::size_t>((dealt + cost / 2) / total * static_cast<double>(threads.size()));
      const std::uint64_t end = i + 1 < pieces ? whole.begin + bytes / pieces * (i + 1) : whole.end;
      assignments.push_back(
          {whole.input, whole.begin + bytes / pieces * i, end, threads[std::min(thread, threads.size() - 1)], i > 0});
      dealt += cost;
    }
  }
}

}  // namespace

void form_runs(std::span<Piece> pieces, const PassPolicy& policy, unsigned threads) {
  double total = 0;
  for (const Piece& piece : pieces) total += piece.input->cost();
  const double enough = threads == 1 || policy.one_thread ? HUGE_VAL : cost_of_a_run(total, threads, policy);
  const auto is_whole = [](const Piece& piece) { return piece.start == nullptr && piece.later.empty(); };
  std::size_t run = 0;
  std::size_t count = 0;
  double cost = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Piece& piece = pieces[i];
    piece.run = run;
    cost += piece.input->cost();
    ++count;
    bool goes_on = i + 1 < pieces.size() && is_whole(piece) && is_whole(pieces[i + 1]);
    if (policy.in_order) {
      goes_on = goes_on && (policy.one_thread || cost + pieces[i + 1].input->cost() / 2 < enough);
    } else {
      // Tiny ones are taken many at a time, so that threads do not fight over the counter.
      goes_on = goes_on && piece.input->regular && piece.input->bytes < 4096 &&
                pieces.size() > std::size_t{1024} * threads && count < 32;
    }
    piece.ends_run = !goes_on;
    if (goes_on) continue;
    ++run;
    count = 0;
    cost = 0;
  }
}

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
                                    const PassPolicy& policy) {
  std::map<std::vector<std::size_t>, std::vector<Assignment>> by_readers;
  for (const Assignment& assignment : work) by_readers[site.inputs[assignment.input].readers].push_back(assignment);
  work.clear();
  for (auto& [readers, theirs] : by_readers) {
    Loads loads;
    for (const std::size_t rank : site.team) {
      if (!readers.empty() && !std::ranges::binary_search(readers, rank)) continue;
      for (unsigned thread = 0; thread < roster.ranks[rank].threads; ++thread) loads.emplace(0, rank);
    }
    if (policy.in_order) {
      std::vector<std::size_t> threads;
      for (const auto& [load, rank] : loads) threads.push_back(rank);
      deal_in_order(site, theirs, threads, policy, work);
      continue;
    }
    sort_costliest_first(site, theirs);
    std::vector<Assignment> large;
    for (const Assignment& assignment : theirs) {
      if (may_be_cut(site, assignment, policy.least_piece)) {
        large.push_back(assignment);
      } else {
        give(loads, assignment, cost_of(site, assignment), work);
      }
    }
    pour(loads, large, policy.least_piece, work);
  }
  if (policy.in_order) std::ranges::stable_sort(work, {}, &Assignment::input);
  return work;
}

}  // namespace statsreduce
