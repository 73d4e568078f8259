#include "cluster/work_plan.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cluster/assignments.hpp"
#include "cluster/team_tree.hpp"

namespace statsreduce {
namespace {

std::string describe_member(const Job& job, const Roster& roster, const SiteRoster& site,
                            const std::vector<Assignment>& assignments, std::size_t member, const std::string& indent) {
  const std::size_t rank = site.team[member];
  std::string lines;
  std::uint64_t bytes = 0;
  for (const Assignment& assignment : assignments) {
    if (assignment.rank != rank) continue;
    const Input& input = site.inputs[assignment.input].input;
    bytes += assignment.end - assignment.begin;
    std::string extent = input.regular ? count_of(input.bytes, "byte") : "a pipe";
    if (assignment.end - assignment.begin < input.bytes)
      extent = fmt::format("about bytes {} to {}", with_commas(assignment.begin), with_commas(assignment.end));
    lines += fmt::format("{}  reads {} ({})\n", indent, printable(input.path), extent);
  }
  std::string text =
      fmt::format("{}rank {} on {}, {}: {}\n{}", indent, rank, printable(roster.ranks[rank].host),
                  count_of(roster.ranks[rank].threads, "thread"), format_bytes(static_cast<double>(bytes)), lines);
  const auto senders = team_tree(roster, site.team, job.linear);
  for (const std::size_t sender : senders[member])
    text += describe_member(job, roster, site, assignments, sender, indent + "  ");
  return text;
}

std::string describe_site(const Job& job, const Roster& roster, std::size_t index, const std::string& indent) {
  const SiteRoster& site = roster.sites[index];
  std::string text = fmt::format("{}site {}\n", indent, index);
  text += describe_member(job, roster, site, assign_work(roster, site, all_work(site), job.policy), 0, indent + "  ");
  for (const std::size_t child : job.topology.sites[index].children)
    text += describe_site(job, roster, child, indent + "  ");
  return text;
}

}  // namespace

std::string describe_plan(const Job& job, const Roster& roster) {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  for (const SiteRoster& site : roster.sites) {
    files += site.inputs.size();
    for (const ListedInput& listed : site.inputs) bytes += listed.input.bytes;
  }
  return fmt::format(
      "{}\n{}, {}, {}, {}. Each sends its sketch to the one that it is indented under. Nothing was read.\n",
      describe_site(job, roster, 0, ""), count_of(roster.sites.size(), "site"), count_of(roster.ranks.size(), "rank"),
      count_of(files, "file"), count_of(bytes, "byte"));
}

}  // namespace statsreduce
