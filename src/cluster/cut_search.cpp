#include "cluster/cut_search.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "cluster/gather.hpp"

namespace statsreduce {
namespace {

/// With fewer pieces a structure-only pass costs more than it gains, and a wrong guess costs little.
constexpr std::size_t kPiecesWorthSurveying = 3;

using Place = FoundCuts::key_type;

class CutSearch {
 public:
  CutSearch(const SiteRoster& site, const std::vector<Assignment>& assignments, std::size_t rank, unsigned threads,
            Transport& team)
      : site_(site), rank_(rank), threads_(threads), team_(team) {
    std::set<std::size_t> cut_inputs;
    for (const Assignment& assignment : assignments) {
      if (assignment.from_cut) cut_inputs.insert(assignment.input);
    }
    for (const Assignment& assignment : assignments) {
      if (cut_inputs.contains(assignment.input)) pieces_[assignment.input][assignment.begin] = assignment;
    }
  }

  FoundCuts run(const UnitRule& rule) {
    FoundCuts cuts = shared<Cut>([&](const Assignment& assignment) -> std::optional<Cut> {
      if (!assignment.from_cut || !can_cut(path(assignment))) return std::nullopt;
      const bool few = pieces_[assignment.input].size() < kPiecesWorthSurveying;
      return guess_cut(path(assignment), site_.inputs[assignment.input].input.bytes, assignment.begin, few, rule);
    });
    std::erase_if(pieces_, [&](const auto& file) {
      const auto guessed = [&](const auto& piece) {
        return !piece.second.from_cut || cuts.contains(place(piece.second));
      };
      return file.second.size() < kPiecesWorthSurveying || std::ranges::all_of(file.second, guessed);
    });

    // Each assignment surveys from the assignment before, which also covers what a checkpoint has already read.
    const auto surveys = shared<TagSurvey>([&](const Assignment& assignment) -> std::optional<TagSurvey> {
      if (!can_cut(path(assignment))) return std::nullopt;
      const auto& file = pieces_[assignment.input];
      const auto next = file.upper_bound(assignment.begin);
      const std::uint64_t from = assignment.begin == file.begin()->first ? 0 : assignment.begin;
      return survey_tags(path(assignment), from, next == file.end() ? from : next->first);
    });
    for (const auto& [where, surveyed] : surveys) cuts.erase(where);
    cuts.merge(shared<Cut>([&](const Assignment& assignment) -> std::optional<Cut> {
      if (!assignment.from_cut || !surveys.contains(place(assignment))) return std::nullopt;
      std::vector<TagSurvey> before;
      for (auto surveyed = surveys.lower_bound({place(assignment).first, 0});
           surveyed != surveys.upper_bound(place(assignment)); ++surveyed) {
        before.push_back(surveyed->second);
      }
      return cut_after_surveys(path(assignment), before, rule);
    }));
    return cuts;
  }

 private:
  [[nodiscard]] const std::string& path(const Assignment& assignment) const {
    return site_.inputs[assignment.input].input.path;
  }
  [[nodiscard]] Place place(const Assignment& assignment) const {
    return {site_.inputs[assignment.input].input.canonical, assignment.begin};
  }

  /// Runs `find` on this rank's pieces, and gives what all ranks found.
  template <class Value, class Find>
  std::map<Place, Value> shared(const Find& find) {
    std::vector<Assignment> own;
    for (const auto& [input, file] : pieces_) {
      for (const auto& [begin, assignment] : file) {
        if (assignment.rank == rank_) own.push_back(assignment);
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
  std::map<std::size_t, std::map<std::uint64_t, Assignment>> pieces_;
};

}  // namespace

FoundCuts find_cuts(const SiteRoster& site, const std::vector<Assignment>& assignments, const UnitRule& rule,
                    std::size_t rank, unsigned threads, Transport& team) {
  return CutSearch(site, assignments, rank, threads, team).run(rule);
}

}  // namespace statsreduce
