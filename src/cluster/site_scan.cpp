#include "cluster/site_scan.hpp"

#include <filesystem>

#include "base/clock.hpp"
#include "base/parallel.hpp"
#include "cluster/cut_search.hpp"
#include "cluster/gather.hpp"
#include "cluster/worker.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

std::string normal_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

class SiteScan {
 public:
  SiteScan(const Job& job, const Roster& roster, std::size_t site, std::size_t rank, Transport& team)
      : job_(job),
        roster_(roster),
        site_(site == kNoSite ? no_site_ : roster.sites[site]),
        rank_(rank),
        team_(team),
        reading_(job.reading) {
    if (site == kNoSite) return;
    const Site& own = job.topology.sites[site];
    reading_.site = static_cast<std::uint32_t>(site);
    reading_.scan.renames = own.renames;
    reading_.may_be_included = site != 0 && !job.topology.sites[own.parent].shards.empty();
    std::uint64_t all_children = 0;
    for (const std::size_t child : own.children) {
      for (const ListedInput& listed : roster.sites[child].inputs) {
        all_children += child_inputs_[normal_path(listed.input.path)] = hash_text(listed.input.canonical);
      }
    }
    if (!child_inputs_.empty())
      reading_.find_leaf = [this](const Input& from, std::string_view href) { return find_leaf(from, href); };
    if (!job.checkpoint.empty())
      checkpoint_.emplace(job.checkpoint, reading_, own, site_, combine(all_children, job.keep_going ? 1 : 0));
  }

  Partial run(Costs& costs) {
    const std::vector<StoredPart> stored = stored_parts();
    const std::vector<Piece> pieces = plan(stored);
    const auto start = Clock::now();
    std::vector<Worker> workers = read(pieces);
    costs.slowest_seconds += seconds_since(start);

    std::vector<Span> spans;
    for (const Worker& worker : workers) {
      spans.insert(spans.end(), worker.certain_spans.begin(), worker.certain_spans.end());
      for (const DoubtfulResult& doubtful : worker.doubtful) spans.push_back(doubtful.span);
    }
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (loads(i)) spans.insert(spans.end(), stored[i].spans.begin(), stored[i].spans.end());
    }
    const Chains chains(gather_items(team_, std::move(spans)));
    if (!job_.keep_going && !chains.failures().empty()) {
      const Span& failure = chains.failures().front();
      if (team_.size() > 1) throw AgreedError(static_cast<Fault>(failure.fault), failure.error);
      throw Error(static_cast<Fault>(failure.fault), failure.error);
    }

    std::optional<Partial> result = confirmed(workers, chains);
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (!loads(i) || !chains.holds(stored[i].spans.front())) continue;
      accumulate(result, {Checkpoint::load(stored[i])});
      ++costs.resumed_parts;
    }
    if (!result) result = job_.make_reader(reading_)->take();
    for (const Span& failure : chains.failures()) {
      const auto is_it = [&](const ListedInput& listed) { return listed.input.canonical == failure.input; };
      if (leads() && std::ranges::any_of(site_.inputs, is_it)) result->sketch.left_out.push_back(failure.error);
    }
    return std::move(*result);
  }

 private:
  [[nodiscard]] bool leads() const { return !site_.team.empty() && site_.team.front() == rank_; }
  [[nodiscard]] bool loads(std::size_t part) const { return site_.team[part % site_.team.size()] == rank_; }
  [[nodiscard]] unsigned threads() const { return roster_.ranks[rank_].threads; }

  /// An `href` is only matched, never opened: from the including file's folder, or else from the topology file's.
  [[nodiscard]] std::uint64_t find_leaf(const Input& from, std::string_view href) const {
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
    if (job_.checkpoint.empty()) return {};
    auto lists = gather(team_, leads() ? checkpoint_->usable_parts() : std::vector<StoredPart>{});
    return site_.team.empty() ? std::vector<StoredPart>{} : std::move(lists[team_.size() > 1 ? site_.team.front() : 0]);
  }

  std::vector<Piece> plan(const std::vector<StoredPart>& stored) {
    std::vector<Share> shares = share_out(roster_, site_, work_left(site_, stored, cuts_), job_.least_piece);
    const FoundCuts found = find_cuts(site_, shares, reading_.rule, rank_, threads(), team_);
    std::erase_if(shares, [&](Share& share) {
      if (!share.from_cut) return false;
      const auto cut = found.find({site_.inputs[share.input].input.canonical, share.begin});
      if (cut == found.end() || cut->second.offset >= share.end) return true;
      share.begin = cuts_[share.input].emplace_back(cut->second).offset;
      return false;
    });
    for (auto& [input, cuts] : cuts_) std::ranges::sort(cuts, {}, &Cut::offset);
    std::erase_if(shares, [&](const Share& share) { return share.rank != rank_; });
    sort_costliest_first(site_, shares);

    std::vector<Piece> pieces;
    for (const Share& share : shares) {
      Piece& piece = pieces.emplace_back(Piece{&site_.inputs[share.input].input});
      piece.helpers = static_cast<unsigned>(threads() > shares.size() ? (threads() - 1) / shares.size() : 0);
      if (const auto cuts = cuts_.find(share.input); cuts != cuts_.end()) {
        const auto later = std::ranges::upper_bound(cuts->second, share.begin, {}, &Cut::offset);
        piece.later = {later, cuts->second.end()};
        if (share.begin > 0) piece.start = &*std::prev(later);
      }
    }
    return pieces;
  }

  std::vector<Worker> read(const std::vector<Piece>& pieces) {
    Meter own_meter;
    Meter& meter = job_.progress != nullptr ? job_.progress->meter : own_meter;
    std::vector<Worker> workers;
    const std::size_t count = std::min<std::size_t>(threads(), pieces.size());
    workers.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      workers.emplace_back(job_, reading_, checkpoint_ ? &*checkpoint_ : nullptr, meter);
    std::atomic<std::size_t> next = 0;
    in_parallel(count, [&](std::size_t thread) {
      try {
        for (std::size_t taken = 1, first = next++; first < pieces.size(); first = next.fetch_add(taken)) {
          for (const Piece& piece : std::span(pieces).subspan(first, std::min(taken, pieces.size() - first)))
            workers[thread].read(piece);
          // The costliest come first. Tiny ones are taken many at a time, so that threads do not fight over the
          // counter.
          const Input& last = *pieces[first].input;
          taken = last.regular && last.bytes < 4096 && pieces.size() > 1024 * count ? 32 : 1;
        }
        workers[thread].finish();
      } catch (const Cancelled&) {
        return;  // the thread that failed says why
      } catch (...) {
        meter.cancelled = true;
        throw;
      }
    });
    meter.file = nullptr;
    return workers;
  }

  /// Merges what counts, in pairs and on all threads.
  static std::optional<Partial> confirmed(std::vector<Worker>& workers, const Chains& chains) {
    in_parallel(workers.size(), [&](std::size_t i) {
      for (DoubtfulResult& doubtful : std::exchange(workers[i].doubtful, {})) {
        if (chains.holds(doubtful.span)) accumulate(workers[i].certain, std::move(doubtful.result));
      }
    });
    for (std::size_t stride = 1; stride < workers.size(); stride *= 2) {
      in_parallel((workers.size() + stride - 1) / (2 * stride), [&](std::size_t pair) {
        std::optional<Partial> other = std::exchange(workers[2 * stride * pair + stride].certain, {});
        if (other) accumulate(workers[2 * stride * pair].certain, std::move(*other));
      });
    }
    return workers.empty() ? std::nullopt : std::move(workers.front().certain);
  }

  const SiteRoster no_site_;
  const Job& job_;
  const Roster& roster_;
  const SiteRoster& site_;
  std::size_t rank_;
  Transport& team_;
  SiteReading reading_;
  std::map<std::string, std::uint64_t> child_inputs_;
  std::optional<Checkpoint> checkpoint_;
  std::map<std::size_t, std::vector<Cut>> cuts_;
};

}  // namespace

Partial scan_site(const Job& job, const Roster& roster, std::size_t site, std::size_t rank, Transport& team,
                  Costs& costs) {
  return SiteScan(job, roster, site, rank, team).run(costs);
}

}  // namespace statsreduce
