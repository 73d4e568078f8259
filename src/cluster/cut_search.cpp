#include "cluster/cut_search.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "cluster/gather.hpp"

namespace statsreduce {
namespace {

/// With fewer pieces a structure-only pass costs more than it gains, and a wrong guess costs little.
constexpr std::size_t kPiecesWorthSkimming = 3;

using Place = FoundCuts::key_type;

class CutSearch {
 public:
  CutSearch(const SiteRoster& site, const std::vector<Share>& shares, std::size_t rank, unsigned threads,
            Transport& team)
      : site_(site), rank_(rank), threads_(threads), team_(team) {
    std::set<std::size_t> cut_inputs;
    for (const Share& share : shares) {
      if (share.from_cut) cut_inputs.insert(share.input);
    }
    for (const Share& share : shares) {
      if (cut_inputs.contains(share.input)) pieces_[share.input][share.begin] = share;
    }
  }

  FoundCuts run(const UnitRule& rule) {
    FoundCuts cuts = shared<Cut>([&](const Share& share) -> std::optional<Cut> {
      if (!share.from_cut || !can_cut(path(share))) return std::nullopt;
      const bool few = pieces_[share.input].size() < kPiecesWorthSkimming;
      return guess_cut(path(share), site_.inputs[share.input].input.bytes, share.begin, few, rule);
    });
    std::erase_if(pieces_, [&](const auto& file) {
      const auto guessed = [&](const auto& piece) {
        return !piece.second.from_cut || cuts.contains(place(piece.second));
      };
      return file.second.size() < kPiecesWorthSkimming || std::ranges::all_of(file.second, guessed);
    });

    // Each share skims from the share before, which also covers what a checkpoint has already read.
    const auto skims = shared<Skim>([&](const Share& share) -> std::optional<Skim> {
      if (!can_cut(path(share))) return std::nullopt;
      const auto& file = pieces_[share.input];
      const auto next = file.upper_bound(share.begin);
      const std::uint64_t from = share.begin == file.begin()->first ? 0 : share.begin;
      return skim(path(share), from, next == file.end() ? from : next->first);
    });
    for (const auto& [where, skimmed] : skims) cuts.erase(where);
    cuts.merge(shared<Cut>([&](const Share& share) -> std::optional<Cut> {
      if (!share.from_cut || !skims.contains(place(share))) return std::nullopt;
      std::vector<Skim> before;
      for (auto skimmed = skims.lower_bound({place(share).first, 0}); skimmed != skims.upper_bound(place(share));
           ++skimmed) {
        before.push_back(skimmed->second);
      }
      return cut_after_skims(path(share), before, rule);
    }));
    return cuts;
  }

 private:
  [[nodiscard]] const std::string& path(const Share& share) const { return site_.inputs[share.input].input.path; }
  [[nodiscard]] Place place(const Share& share) const {
    return {site_.inputs[share.input].input.canonical, share.begin};
  }

  /// Runs `find` on this rank's pieces, and gives what all ranks found.
  template <class Value, class Find>
  std::map<Place, Value> shared(const Find& find) {
    std::vector<Share> own;
    for (const auto& [input, file] : pieces_) {
      for (const auto& [begin, share] : file) {
        if (share.rank == rank_) own.push_back(share);
      }
    }
    std::map<Place, Value> found;
    std::mutex mutex;
    std::atomic<std::size_t> next = 0;
    in_parallel(std::min<std::size_t>(threads_, own.size()), [&](std::size_t /*thread*/) {
      for (std::size_t i = next++; i < own.size(); i = next++) {
        if (std::optional<Value> value = find(own[i])) {
          const std::lock_guard lock(mutex);
          found.emplace(place(own[i]), std::move(*value));
        }
      }
    });
    for (auto& some : gather(team_, std::exchange(found, {}))) found.merge(some);
    return found;
  }

  const SiteRoster& site_;
  std::size_t rank_;
  unsigned threads_;
  Transport& team_;
  std::map<std::size_t, std::map<std::uint64_t, Share>> pieces_;
};

}  // namespace

FoundCuts find_cuts(const SiteRoster& site, const std::vector<Share>& shares, const UnitRule& rule, std::size_t rank,
                    unsigned threads, Transport& team) {
  return CutSearch(site, shares, rank, threads, team).run(rule);
}

}  // namespace statsreduce
