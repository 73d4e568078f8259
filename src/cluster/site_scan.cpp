#include "cluster/site_scan.hpp"

#include <filesystem>

#include "base/clock.hpp"
#include "base/hash.hpp"
#include "cluster/cut_search.hpp"
#include "cluster/gather.hpp"
#include "pass/threads.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

std::string normal_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

class SiteScan {
 public:
  SiteScan(const Job& job, const Pass& pass, const Roster& roster, std::size_t site, std::size_t rank, Transport& team)
      : job_(job),
        pass_(pass),
        roster_(roster),
        site_(site == kNoSite ? no_site_ : roster.sites[site]),
        rank_(rank),
        team_(team),
        settings_(job.settings) {
    if (site == kNoSite) return;
    const Site& own = job.topology.sites[site];
    settings_.site = static_cast<std::uint32_t>(site);
    settings_.scan.renames = own.renames;
    settings_.may_be_included = site != 0 && !job.topology.sites[own.parent].shards.empty();
    std::uint64_t all_children = 0;
    for (const std::size_t child : own.children) {
      for (const ListedInput& listed : roster.sites[child].inputs) {
        all_children += child_inputs_[normal_path(listed.input.path)] = hash_text(listed.input.canonical);
      }
    }
    if (!child_inputs_.empty())
      settings_.find_included = [this](const Input& from, std::string_view href) { return find_included(from, href); };
    if (!has_checkpoint()) return;
    checkpoint_.emplace(job.checkpoint, *pass.part_format, settings_,
                        combine(all_children, job.policy.keep_going ? 1 : 0));
    for (const ListedInput& listed : site_.inputs) checkpoint_->add_input(listed.input);
  }

  Partial run(Costs& costs) {
    const std::vector<StoredPart> stored = stored_parts();
    const std::vector<Piece> pieces = plan(stored);
    const auto start = Clock::now();
    Progress unwatched;
    Meter meter{job_.progress != nullptr ? *job_.progress : unwatched};
    ThreadedPass read({pass_, settings_, job_.policy, checkpoint_ ? &*checkpoint_ : nullptr, meter}, pieces, threads());
    costs.slowest_seconds += seconds_since(start);

    std::vector<ReadRange> ranges = read.ranges();
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (loads(i)) ranges.insert(ranges.end(), stored[i].ranges.begin(), stored[i].ranges.end());
    }
    const ConfirmedRanges confirmed_ranges(gather_items(team_, std::move(ranges)));
    if (!job_.policy.keep_going && !confirmed_ranges.failures().empty()) {
      const ReadRange& failure = confirmed_ranges.failures().front();
      if (team_.size() > 1) throw AgreedError(static_cast<Fault>(failure.fault), failure.error);
      throw Error(static_cast<Fault>(failure.fault), failure.error);
    }

    Partial result = std::move(read).merge(confirmed_ranges);
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (!loads(i) || !confirmed_ranges.holds(stored[i].ranges.front())) continue;
      accumulate(result, checkpoint_->load(stored[i]));
      ++costs.resumed_parts;
    }
    if (!result) result = pass_.make_reader(settings_)->take();
    for (const ReadRange& failure : confirmed_ranges.failures()) {
      const auto is_it = [&](const ListedInput& listed) { return listed.input.canonical == failure.input; };
      if (leads() && std::ranges::any_of(site_.inputs, is_it)) result->leave_out(failure.error);
    }
    return result;
  }

 private:
  [[nodiscard]] bool has_checkpoint() const { return !job_.checkpoint.empty() && pass_.part_format; }
  [[nodiscard]] bool leads() const { return !site_.team.empty() && site_.team.front() == rank_; }
  [[nodiscard]] bool loads(std::size_t part) const { return site_.team[part % site_.team.size()] == rank_; }
  [[nodiscard]] unsigned threads() const { return roster_.ranks[rank_].threads; }

  /// An `href` is only matched, never opened: from the including file's folder, or else from the topology file's.
  [[nodiscard]] std::uint64_t find_included(const Input& from, std::string_view href) const {
    for (const fs::path& folder : {fs::path(from.path).parent_path(), fs::path(job_.topology.folder)}) {
      for (const std::string& name : {std::string(href), without_percent_escapes(href)}) {
        const auto found = name.empty() ? child_inputs_.end() : child_inputs_.find(normal_path(folder / name));
        if (found != child_inputs_.end()) return found->second;
      }
    }
    return 0;
  }

  /// The leader looks, so that the whole team goes by one list while new parts appear.
  std::vector<StoredPart> stored_parts() {
    if (!has_checkpoint()) return {};
    auto lists = gather(team_, leads() ? checkpoint_->usable_parts() : std::vector<StoredPart>{});
    if (site_.team.empty()) return {};
    const std::size_t leader = team_.size() > 1 ? site_.team.front() : 0;
    return std::move(lists[leader]);
  }

  std::vector<Piece> plan(const std::vector<StoredPart>& stored) {
    std::vector<Assignment> assignments = assign_work(roster_, site_, work_left(site_, stored, cuts_), job_.policy);
    const FoundCuts found = find_cuts(site_, assignments, settings_.rule, rank_, threads(), team_);
    std::erase_if(assignments, [&](Assignment& assignment) {
      if (!assignment.from_cut) return false;
      const auto cut = found.find({site_.inputs[assignment.input].input.canonical, assignment.begin});
      if (cut == found.end() || cut->second.offset >= assignment.end) return true;
      assignment.begin = cuts_[assignment.input].emplace_back(cut->second).offset;
      return false;
    });
    for (auto& [input, cuts] : cuts_) std::ranges::sort(cuts, {}, &Cut::offset);
    std::erase_if(assignments, [&](const Assignment& assignment) { return assignment.rank != rank_; });
    if (!job_.policy.in_order) sort_costliest_first(site_, assignments);

    std::vector<Piece> pieces;
    for (const Assignment& assignment : assignments) {
      Piece& piece = pieces.emplace_back(Piece{&site_.inputs[assignment.input].input});
      piece.input_number = assignment.input;
      piece.helpers = static_cast<unsigned>(threads() > assignments.size() ? (threads() - 1) / assignments.size() : 0);
      if (const auto cuts = cuts_.find(assignment.input); cuts != cuts_.end()) {
        const auto later = std::ranges::upper_bound(cuts->second, assignment.begin, {}, &Cut::offset);
        piece.later = {later, cuts->second.end()};
        if (assignment.begin > 0) piece.start = &*std::prev(later);
      }
    }
    form_runs(pieces, job_.policy, threads());
    return pieces;
  }

  const SiteRoster no_site_;
  const Job& job_;
  const Pass& pass_;
  const Roster& roster_;
  const SiteRoster& site_;
  std::size_t rank_;
  Transport& team_;
  PassSettings settings_;
  std::map<std::string, std::uint64_t> child_inputs_;
  std::optional<Checkpoint> checkpoint_;
  std::map<std::size_t, std::vector<Cut>> cuts_;
};

}  // namespace

Partial scan_site(const Job& job, const Pass& pass, const Roster& roster, std::size_t site, std::size_t rank,
                  Transport& team, Costs& costs) {
  return SiteScan(job, pass, roster, site, rank, team).run(costs);
}

}  // namespace statsreduce
