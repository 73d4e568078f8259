#include "cluster/job.hpp"

#include "base/clock.hpp"
#include "base/wire.hpp"
#include "cluster/assignments.hpp"
#include "cluster/site_scan.hpp"
#include "cluster/team_tree.hpp"

namespace statsreduce {
namespace {

// The costs ride at the end of a result's message, so that a large message need not be copied into another.
static_assert(std::is_trivially_copyable_v<Costs>);

std::string append_costs(std::string message, const Costs& costs) {
  message.append(reinterpret_cast<const char*>(&costs), sizeof costs);
  return message;
}

Costs take_costs(std::string& message) {
  Costs costs;
  invariant(message.size() >= sizeof costs, "a message ends with its costs");
  message.copy(reinterpret_cast<char*>(&costs), sizeof costs, message.size() - sizeof costs);
  message.resize(message.size() - sizeof costs);
  return costs;
}

/// One rank's part in the reduction.
class Reduction {
 public:
  Reduction(const Job& job, const Pass& pass, const Roster& roster, Transport& transport)
      : job_(job),
        pass_(pass),
        sites_(job.topology.sites),
        roster_(roster),
        transport_(transport),
        rank_(transport.rank()) {
    own_costs_.slowest_rank = rank_;
  }

  JobResult<Partial> run() && {
    announce_bytes();
    read_with_team();
    // Children come before their parents in reverse pre-order. A site that needs another rank waits until this rank
    // has read all of its own, or ranks would read one after the other.
    std::vector<bool> waits(sites_.size());
    std::vector<std::size_t> waiting;
    for (std::size_t site = sites_.size(); site-- > 0;) {
      if (leader(site) == rank_) {
        Transport alone;
        if (!read_.contains(site)) read_.emplace(site, scan_site(job_, pass_, roster_, site, rank_, alone, own_costs_));
        if (waits[site]) {
          waiting.push_back(site);
        } else {
          complete(site);
        }
      }
      if (leader(site) != rank_ || waits[site]) waits[sites_[site].parent] = true;
    }
    for (const std::size_t site : waiting) complete(site);
    if (rank_ == 0 && leader(0) != 0) outcome_.result = receive(leader(0), tag_of_answer());
    invariant(read_.empty() && local_children_.empty(), "all that this rank read has gone up the tree");
    invariant(outcome_.result.has_value() == (rank_ == 0), "rank 0 has the result, and no other");
    transport_.flush();
    outcome_.costs.add(own_costs_);
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] std::size_t leader(std::size_t site) const { return roster_.sites[site].team.front(); }

  // A site's own result travels under its number.
  [[nodiscard]] std::size_t tag_of_team(std::size_t site) const { return sites_.size() + site; }
  [[nodiscard]] std::size_t tag_of_answer() const { return 2 * sites_.size(); }

  void announce_bytes() const {
    if (job_.progress == nullptr) return;
    std::uint64_t bytes = 0;
    for (const SiteRoster& site : roster_.sites) {
      if (std::ranges::find(site.team, rank_) == site.team.end()) continue;
      for (const Assignment& assignment : assign_work(roster_, site, all_work(site), job_.policy)) {
        if (assignment.rank == rank_ && !site.inputs[assignment.input].input.regular) return;
        bytes += assignment.rank == rank_ ? assignment.end - assignment.begin : 0;
      }
    }
    job_.progress->bytes_planned += bytes;
  }

  /// A rank is in at most one team of several ranks. All teams read at once, and each merges towards its leader.
  void read_with_team() {
    const auto shared = [](const SiteRoster& site) { return site.team.size() > 1; };
    if (std::ranges::none_of(roster_.sites, shared)) return;
    const auto own = std::ranges::find_if(roster_.sites, [&](const SiteRoster& site) {
      return shared(site) && std::ranges::find(site.team, rank_) != site.team.end();
    });
    const std::size_t site =
        own == roster_.sites.end() ? kNoSite : static_cast<std::size_t>(own - roster_.sites.begin());
    Partial result = scan_site(job_, pass_, roster_, site, rank_, transport_, own_costs_);
    if (site == kNoSite) return;
    const std::vector<std::size_t>& team = own->team;
    const auto member = static_cast<std::size_t>(std::ranges::find(team, rank_) - team.begin());
    const auto senders = team_tree(roster_, team, job_.linear);
    const std::size_t tag = tag_of_team(site);
    for (const std::size_t sender : senders[member]) {
      Partial other = receive(team[sender], tag);
      timed([&] { result->merge(std::move(*other)); });
    }
    const auto receiver =
        std::ranges::find_if(senders, [&](const auto& some) { return std::ranges::find(some, member) != some.end(); });
    if (receiver == senders.end()) {
      read_.emplace(site, std::move(result));
    } else {
      send(team[static_cast<std::size_t>(receiver - senders.begin())], tag, result);
    }
  }

  /// Composes a site with its children, and passes it up.
  void complete(std::size_t site) {
    invariant(read_.contains(site), "a site is completed once, after it was read");
    Partial result = std::move(read_.extract(site).mapped());
    const auto adopt = [&](const Partial& child) { timed([&] { result->adopt(std::move(*child)); }); };
    if (auto local = local_children_.extract(site)) adopt(local.mapped());
    for (const std::size_t child : sites_[site].children) {
      if (leader(child) != rank_) adopt(receive(leader(child), child));
    }
    result->complete();
    const std::size_t parent = sites_[site].parent;
    if (site == 0 && rank_ == 0) {
      outcome_.result = std::move(result);
    } else if (site == 0) {
      send(0, tag_of_answer(), result);  // the root site is on a named host, but rank 0 answers
    } else if (leader(parent) == rank_) {
      accumulate(local_children_[parent], std::move(result));
    } else {
      send(leader(parent), site, result);
    }
  }

  void send(std::size_t to, std::size_t tag, const Partial& result) {
    Costs costs = std::exchange(outcome_.costs, {});
    costs.add(own_costs_);
    own_costs_.resumed_parts = 0;
    transport_.send(to, tag, append_costs(result->pack(), costs));
  }

  Partial receive(std::size_t from, std::size_t tag) {
    std::string message = transport_.receive(from, tag);
    outcome_.costs.add({.messages = 1, .message_bytes = message.size(), .largest_message = message.size()});
    outcome_.costs.add(take_costs(message));
    Partial result = pass_.make_reader(job_.settings)->take();
    result->unpack(std::move(message));
    return result;
  }

  void timed(const std::function<void()>& merging) {
    const auto start = Clock::now();
    merging();
    outcome_.costs.add({.slowest_merge_seconds = seconds_since(start)});
  }

  const Job& job_;
  const Pass& pass_;
  const std::vector<Site>& sites_;
  const Roster& roster_;
  Transport& transport_;
  std::size_t rank_;
  std::map<std::size_t, Partial> read_;
  std::map<std::size_t, Partial> local_children_;  ///< By parent, merged as they finish.
  Costs own_costs_;
  JobResult<Partial> outcome_;
};

}  // namespace

void Costs::add(const Costs& other) {
  if (other.slowest_seconds > slowest_seconds) {
    slowest_seconds = other.slowest_seconds;
    slowest_rank = other.slowest_rank;
  }
  resumed_parts += other.resumed_parts;
  messages += other.messages;
  message_bytes += other.message_bytes;
  largest_message = std::max(largest_message, other.largest_message);
  slowest_merge_seconds = std::max(slowest_merge_seconds, other.slowest_merge_seconds);
}

JobResult<Partial> run_any_job(const Job& job, const Pass& pass, const Roster& roster, Transport& transport) {
  return Reduction(job, pass, roster, transport).run();
}

}  // namespace statsreduce
