#include "cluster/team_tree.hpp"

#include <map>
#include <numeric>

namespace statsreduce {
namespace {

/// Joins `members`, which agree on the first `level` parts of their addresses, under the first of them.
void join(const std::vector<const RankInfo*>& ranks, const std::vector<std::size_t>& members, std::size_t level,
          std::vector<std::vector<std::size_t>>& senders) {
  std::map<std::string_view, std::vector<std::size_t>> groups;
  std::vector<std::size_t> heads;
  for (const std::size_t member : members) {
    const std::vector<std::string>& address = ranks[member]->address;
    if (level < address.size()) groups[address[level]].push_back(member);
    if (level >= address.size() || groups[address[level]].size() == 1) heads.push_back(member);
  }
  for (const auto& [name, group] : groups) join(ranks, group, level + 1, senders);
  for (std::size_t stride = 1; stride < heads.size(); stride *= 2) {
    for (std::size_t i = 0; i + stride < heads.size(); i += 2 * stride) senders[heads[i]].push_back(heads[i + stride]);
  }
}

}  // namespace

std::vector<std::vector<std::size_t>> team_tree(const Roster& roster, const std::vector<std::size_t>& team,
                                                bool linear) {
  std::vector<std::vector<std::size_t>> senders(team.size());
  if (linear) {
    // The first member is the middle; odd members form one arm and even members the other.
    for (std::size_t member = 1; member < team.size(); ++member) senders[member > 2 ? member - 2 : 0].push_back(member);
    return senders;
  }
  std::vector<const RankInfo*> ranks;
  ranks.reserve(team.size());
  for (const std::size_t rank : team) ranks.push_back(&roster.ranks[rank]);
  std::vector<std::size_t> members(team.size());
  std::iota(members.begin(), members.end(), 0);
  join(ranks, members, 0, senders);
  return senders;
}

}  // namespace statsreduce
