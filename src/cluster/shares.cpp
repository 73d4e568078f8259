#include "cluster/shares.hpp"

#include <algorithm>
#include <set>

namespace statsreduce {
namespace {

/// The threads that can read the same inputs, by load.
using Loads = std::multiset<std::pair<double, std::size_t>>;  // load and rank

void give(Loads& loads, Share share, double cost, std::vector<Share>& shares) {
  auto least = loads.extract(loads.begin());
  least.value().first += cost;
  share.rank = least.value().second;
  loads.insert(std::move(least));
  shares.push_back(share);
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

void pour(Loads& loads, const std::vector<Share>& large, std::uint64_t least_piece, std::vector<Share>& shares) {
  double bytes = 0;
  for (const Share& share : large) bytes += static_cast<double>(share.end - share.begin);
  const double level = level_after(loads, bytes);
  for (Share rest : large) {
    while (rest.begin < rest.end) {
      const auto room = std::max(least_piece, static_cast<std::uint64_t>(std::max(0.0, level - loads.begin()->first)));
      Share piece = rest;
      if (rest.end - rest.begin >= room + least_piece) piece.end = rest.begin + room;
      give(loads, piece, static_cast<double>(piece.end - piece.begin), shares);
      rest.begin = piece.end;
      rest.from_cut = true;
    }
  }
}

}  // namespace

double cost_of(const SiteRoster& site, const Share& share) {
  const Input& input = site.inputs[share.input].input;
  return input.cost() - static_cast<double>(input.bytes - (share.end - share.begin));
}

void sort_costliest_first(const SiteRoster& site, std::vector<Share>& shares) {
  const auto cost = [&](const Share& share) { return cost_of(site, share); };
  const auto small = std::ranges::stable_partition(
      shares, [](double one) { return one > 4 * Input::kCostOfOpening; }, cost);
  std::ranges::stable_sort(shares.begin(), small.begin(), std::greater(), cost);
}

std::vector<Share> all_work(const SiteRoster& site) {
  std::vector<Share> work;
  for (std::size_t input = 0; input < site.inputs.size(); ++input)
    work.push_back({input, 0, site.inputs[input].input.bytes});
  return work;
}

std::vector<Share> share_out(const Roster& roster, const SiteRoster& site, std::vector<Share> work,
                             std::uint64_t least_piece) {
  std::map<std::vector<std::size_t>, std::vector<Share>> by_readers;
  for (const Share& share : work) by_readers[site.inputs[share.input].readers].push_back(share);
  work.clear();
  for (auto& [readers, theirs] : by_readers) {
    Loads loads;
    for (const std::size_t rank : site.team) {
      if (!readers.empty() && !std::ranges::binary_search(readers, rank)) continue;
      for (unsigned thread = 0; thread < roster.ranks[rank].threads; ++thread) loads.emplace(0, rank);
    }
    sort_costliest_first(site, theirs);
    std::vector<Share> large;
    for (const Share& share : theirs) {
      const std::uint64_t bytes = share.end - share.begin;
      if (bytes >= 2 * least_piece && site.inputs[share.input].input.cost_per_byte() == 1) {
        large.push_back(share);
      } else {
        give(loads, share, cost_of(site, share), work);
      }
    }
    pour(loads, large, least_piece, work);
  }
  return work;
}

}  // namespace statsreduce
