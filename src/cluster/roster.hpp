#pragma once

#include <string>
#include <vector>

#include "base/cpus.hpp"
#include "cluster/topology.hpp"
#include "statsreduce/transport.hpp"

namespace statsreduce {

struct RankInfo {
  std::string host;
  std::vector<std::string> address;  ///< Its switches from the top down, then its host.
  unsigned threads = 1;
  std::string cpus;  ///< Its affinity mask.
  CpuQuota quota;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& host& address& threads& cpus& quota.cpus& quota.group;
  }
};

/// An input, and who can read it.
struct ListedInput {
  Input input;
  std::vector<std::size_t> readers;  ///< Empty if any rank of the site's team can.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& input& readers;
  }
};

struct SiteRoster {
  std::vector<ListedInput> inputs;
  /// The ranks that read them. The first is the site's own, which talks to its parent and children.
  std::vector<std::size_t> team;
};

/// Who is there and what is to be read. Every rank has the same one.
struct Roster {
  std::vector<RankInfo> ranks;
  std::vector<SiteRoster> sites;
};

/// Collective. Lists the shards, on the hosts that have them, and gives each site its ranks. Refuses a missing shard,
/// a shard named twice and a host without a rank, all before anything is read. `threads` of 0 follows the CPUs.
Roster call_roll(const Topology& topology, unsigned threads, Transport& transport);

}  // namespace statsreduce
