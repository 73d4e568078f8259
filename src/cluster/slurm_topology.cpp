#include <re2/re2.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cluster/topology.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostHosts = 1 << 20;

/// Expands the first range of one name, then the rest.
void expand_name(const std::string& name, std::vector<std::string>& names) {
  static const RE2 bracketed(R"(([^\[\]]*)\[([^\]]+)\](.*))");
  static const RE2 range(R"((\d{1,9})(?:-(\d{1,9}))?)");
  std::string before;
  std::string ranges;
  std::string after;
  if (!RE2::FullMatch(name, bracketed, &before, &ranges, &after)) {
    if (names.size() == kMostHosts) throw ReadError("it names more than a million hosts");
    names.push_back(name);
    return;
  }
  for (const std::string_view part : split(ranges, ',')) {
    std::string first;
    std::string last;
    if (!RE2::FullMatch(std::string(part), range, &first, &last))
      throw ReadError(quote(part) + " is not a range of numbers");
    for (int number = std::stoi(first); number <= std::stoi(last.empty() ? first : last); ++number) {
      expand_name(fmt::format("{}{:0{}}{}", before, number, first.size(), after), names);
    }
  }
}

/// The next line without its comment, joined with those that a final backslash continues it on. Counts them.
std::string take_line(std::string_view& text, std::size_t& lines) {
  std::string joined;
  for (bool continued = true; continued && !text.empty(); ++lines) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    std::string_view content = line.substr(0, line.find('#'));
    while (!content.empty() && is_space(content.back())) content.remove_suffix(1);
    continued = content.ends_with('\\');
    // A list of hosts may go on after its comma, on an indented line.
    if (joined.ends_with(',')) content = trim(content);
    joined += content.substr(0, content.size() - (continued ? 1 : 0));
  }
  return joined;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  static const RE2 item(R"(((?:[^,\[]|\[[^\]]*\])+),?)");
  std::vector<std::string> names;
  re2::StringPiece rest(list);
  for (std::string name; RE2::Consume(&rest, item, &name);) expand_name(name, names);
  if (!rest.empty()) throw ReadError(quote(list) + " is not a list of hosts");
  return names;
}

std::map<std::string, std::vector<std::string>> parse_slurm_topology(std::string_view text, const std::string& path) {
  static const RE2 setting(R"re((\w+)\s*=\s*"?([^\s"]+))re");
  std::map<std::string, std::string> above_node;
  std::map<std::string, std::string> above_switch;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (std::size_t lines = 0; !text.empty();) {
    const std::size_t number = lines + 1;
    const std::string line = take_line(text, lines);
    re2::StringPiece rest(line);
    std::map<std::string, std::string> settings;
    for (std::string key, value; RE2::FindAndConsume(&rest, setting, &key, &value);) settings[ascii_lower(key)] = value;
    try {
      if (trim(line).empty() || (settings.size() == 1 && settings.contains("blocksizes"))) continue;
      // A block of nodes is a switch with nothing above it.
      const std::string name = settings["switchname"] + settings["blockname"];
      if (name.empty()) throw ReadError("the line has no SwitchName= or BlockName=");
      for (const auto& [key, value] : settings) {
        if (key == "switchname" || key == "blockname" || key == "linkspeed") continue;
        if (key != "nodes" && key != "switches") throw ReadError("unknown key " + quote(key));
        // A fat tree gives a switch several parents; the first makes it a tree.
        for (const std::string& below : expand_host_list(value))
          (key == "nodes" ? above_node : above_switch).emplace(below, name);
      }
    } catch (const ReadError& error) {
      fail(Fault::usage, "{}:{}: {}", path, number, error.what());
    }
  }
  std::map<std::string, std::vector<std::string>> switches;
  for (const auto& [node, lowest] : above_node) {
    std::vector<std::string>& chain = switches[node] = {lowest};
    for (auto up = above_switch.find(lowest); up != above_switch.end(); up = above_switch.find(up->second)) {
      if (std::ranges::find(chain, up->second) != chain.end())
        fail(Fault::usage, "{}: the switch {} is above itself", path, up->second);
      chain.insert(chain.begin(), up->second);
    }
  }
  return switches;
}

}  // namespace statsreduce
