#include "cluster/roster.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <numeric>
#include <set>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "cluster/gather.hpp"

namespace statsreduce {
namespace {

RankInfo describe_rank(const Topology& topology, const Transport& transport) {
  RankInfo rank{transport.host(), {}, bound_cpus(), {}, cpu_quota()};
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  rank.cpus.assign(reinterpret_cast<const char*>(&mask), sizeof mask);
  const auto listed =
      std::ranges::find_if(topology.switches, [&](const auto& node) { return same_host(node.first, rank.host); });
  if (listed != topology.switches.end()) {
    rank.address = listed->second;
  } else if (const char* slurm = std::getenv("SLURM_TOPOLOGY_ADDR"); slurm != nullptr && *slurm != '\0') {
    for (const std::string_view part : split(slurm, '.')) rank.address.emplace_back(part);
    if (!rank.address.empty()) rank.address.pop_back();
  }
  rank.address.push_back(rank.host);
  return rank;
}

/// Ranks that are not bound share their host's CPUs, and those in one cgroup share its quota.
void divide_cpus(std::vector<RankInfo>& ranks, unsigned threads) {
  std::map<std::pair<std::string, std::string>, unsigned> same_cpus;
  std::map<std::pair<std::string, std::string>, unsigned> same_quota;
  for (const RankInfo& rank : ranks) {
    ++same_cpus[{rank.host, rank.cpus}];
    ++same_quota[{rank.host, rank.quota.group}];
  }
  for (RankInfo& rank : ranks) {
    const unsigned own = std::min(rank.threads / same_cpus[{rank.host, rank.cpus}],
                                  rank.quota.cpus / same_quota[{rank.host, rank.quota.group}]);
    rank.threads = threads > 0 ? threads : std::max(1U, own);
  }
}

/// Slurm may grant fewer CPUs than it lets us see.
unsigned granted_by_slurm() {
  const char* granted = std::getenv("SLURM_CPUS_PER_TASK");
  return granted != nullptr ? static_cast<unsigned>(std::strtoul(granted, nullptr, 10)) : 0;
}

std::vector<std::size_t> ranks_on(const Roster& roster, std::string_view host) {
  std::vector<std::size_t> found;
  for (std::size_t rank = 0; rank < roster.ranks.size(); ++rank) {
    if (host.empty() || same_host(roster.ranks[rank].host, host)) found.push_back(rank);
  }
  return found;
}

/// Sites take ranks in pre-order, and neighbours share one when there are too few. A site on a named host takes that
/// host's least busy rank instead.
void choose_leaders(const Topology& topology, Roster& roster) {
  const std::size_t sites = topology.sites.size();
  std::vector<std::size_t> led(roster.ranks.size());
  roster.sites.resize(sites);
  for (std::size_t site = 0; site < sites; ++site) {
    std::size_t leader = site * std::min(roster.ranks.size(), sites) / sites;
    if (const std::string& host = topology.sites[site].host; !host.empty()) {
      const std::vector<std::size_t> there = ranks_on(roster, host);
      if (there.empty()) {
        std::set<std::string> hosts;
        for (const RankInfo& rank : roster.ranks) hosts.insert(rank.host);
        fail(Fault::usage, "the topology has shards on the host {}, but no rank runs there; ranks run on {}",
             quote(host), fmt::join(hosts, ", "));
      }
      leader =
          *std::ranges::min_element(there, {}, [&](std::size_t rank) { return std::pair(led[rank], rank != leader); });
    }
    ++led[leader];
    roster.sites[site].team = {leader};
  }
}

/// What this rank lists of one name: its own files, its host's if it is first there, or the shared ones if it is rank
/// 0.
std::vector<ListedInput> list_own(const Site& site, const SourcePattern& name, const Roster& roster, std::size_t leader,
                                  std::size_t rank, bool one_site) {
  const std::string& host = roster.ranks[rank].host;
  if (name.callers != nullptr) {
    // Two of these can have one name.
    const auto namesakes = std::ranges::count(site.shards.data(), &name, name.pattern, &SourcePattern::pattern);
    const std::string canonical = fmt::format("{}:{}", namesakes, name.pattern);
    return {{{.path = name.pattern, .canonical = canonical, .callers = name.callers}, {0}}};
  }
  std::string pattern = name.pattern;
  std::vector<std::size_t> readers;
  if (name.per_rank()) {
    RE2::GlobalReplace(&pattern, "\\{rank\\}", std::to_string(rank));
    if (!one_site && rank != leader) return {};
    readers = {rank};
  } else if (name.local || !site.host.empty()) {
    readers = ranks_on(roster, host);
    if (name.local && (pattern == "-" || pattern == "/dev/stdin") && readers.size() > 1) {
      fail(Fault::usage,
           "--local {} would be read once on {}, but each rank has a standard input of its own. Name pipes with "
           "{{rank}}",
           pattern, host);
    }
    if (rank != (name.local ? readers.front() : leader)) return {};
  } else if (rank != 0) {
    return {};
  }
  std::vector<Input> inputs = list_inputs(pattern);
  std::vector<ListedInput> listed;
  listed.reserve(inputs.size());
  for (Input& input : inputs) {
    if (!input.regular && readers.empty()) {
      if (leader != 0) fail(Fault::usage, "{}: only the root site can read a pipe", pattern);
      readers = {0};
    }
    if (name.local || !site.host.empty()) input.canonical = (name.local ? host : site.host) + ':' + input.canonical;
    listed.push_back({std::move(input), readers});
  }
  // A host may have nothing under a local name, as long as some host has.
  if (listed.empty() && !(name.local && one_site)) {
    if (name.place.empty()) fail(Fault::input, "{}: there is no such file, or the folder is empty", pattern);
    fail(Fault::usage, "{}: the shard {} does not exist{}", name.place, pattern,
         site.host.empty() ? "" : " on " + site.host);
  }
  return listed;
}

void list_shards(const Topology& topology, Roster& roster, Transport& transport) {
  using Listing = std::map<std::pair<std::size_t, std::size_t>, std::vector<ListedInput>>;  // by site and name
  Listing own;
  agree(transport, [&] {
    for (std::size_t site = 0; site < topology.sites.size(); ++site) {
      for (std::size_t name = 0; name < topology.sites[site].shards.size(); ++name) {
        auto listed = list_own(topology.sites[site], topology.sites[site].shards[name], roster,
                               roster.sites[site].team.front(), transport.rank(), topology.sites.size() == 1);
        if (!listed.empty()) own[{site, name}] = std::move(listed);
      }
    }
  });
  std::vector<Listing> listings = gather(transport, std::move(own));
  agree(transport, [&] {
    std::set<std::pair<std::size_t, std::size_t>> matched;
    std::unordered_map<std::string_view, std::string_view> named;
    for (Listing& listing : listings) {
      for (auto& [where, inputs] : listing) {
        matched.insert(where);
        if (named.empty()) named.reserve(inputs.size());
        const std::string& place = topology.sites[where.first].shards[where.second].place;
        for (ListedInput& listed : inputs) {
          if (const auto [first, added] = named.try_emplace(listed.input.canonical, listed.input.path); !added) {
            fail(Fault::usage, "{}the shard {} is named twice{}, and would be counted twice",
                 place.empty() ? "" : place + ": ", listed.input.path,
                 first->second == listed.input.path ? "" : fmt::format(" (also as {})", first->second));
          }
        }
      }
    }
    for (Listing& listing : listings) {
      for (auto& [where, inputs] : listing) {
        std::vector<ListedInput>& all = roster.sites[where.first].inputs;
        all.insert(all.end(), std::make_move_iterator(inputs.begin()), std::make_move_iterator(inputs.end()));
      }
    }
    for (std::size_t name = 0; name < topology.sites.front().shards.size(); ++name) {
      if (!matched.contains({0, name}))
        fail(Fault::input, "{}: no host has such a file", topology.sites.front().shards[name].pattern);
    }
  });
}

/// Each spare rank joins the site that has the most to read for each of its ranks.
void add_spare_ranks(const Topology& topology, Roster& roster) {
  if (roster.ranks.size() == 1) return;
  std::vector<int> teams_of(roster.ranks.size(), -1);  // -1 for a spare rank
  std::vector<double> cost;
  for (const SiteRoster& site : roster.sites) {
    teams_of[site.team.front()] = 0;
    cost.push_back(std::accumulate(site.inputs.begin(), site.inputs.end(), 1.0,
                                   [](double sum, const ListedInput& listed) { return sum + listed.input.cost(); }));
  }
  for (std::size_t rank = 0; rank < roster.ranks.size(); ++rank) {
    if (teams_of[rank] >= 0) continue;
    const auto need = [&](std::size_t site) {
      const std::vector<std::size_t>& team = roster.sites[site].team;
      const std::string& host = topology.sites[site].host;
      const bool can_join = (host.empty() || same_host(host, roster.ranks[rank].host)) &&
                            (team.size() > 1 || teams_of[team.front()] == 0);
      return can_join ? cost[site] / static_cast<double>(team.size()) : 0;
    };
    std::size_t neediest = 0;
    for (std::size_t site = 1; site < roster.sites.size(); ++site) {
      if (need(site) > need(neediest)) neediest = site;
    }
    if (need(neediest) == 0) continue;
    roster.sites[neediest].team.push_back(rank);
    teams_of[roster.sites[neediest].team.front()] = 1;
  }
}

}  // namespace

Roster call_roll(const Topology& topology, unsigned threads, Transport& transport) {
  Roster roster;
  roster.ranks = gather(transport, describe_rank(topology, transport));
  divide_cpus(roster.ranks, threads);
  if (const unsigned granted = gather(transport, granted_by_slurm()).front(); granted > 0 && threads == 0) {
    for (RankInfo& rank : roster.ranks) rank.threads = std::min(rank.threads, granted);
  }
  agree(transport, [&] { choose_leaders(topology, roster); });
  list_shards(topology, roster, transport);
  add_spare_ranks(topology, roster);
  return roster;
}

}  // namespace statsreduce
