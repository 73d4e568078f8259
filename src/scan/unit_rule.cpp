#include "scan/unit_rule.hpp"

#include <algorithm>

#include "xml/markup.hpp"
#include "xml/names.hpp"

namespace statsreduce {
namespace {

/// Whether a small element may have to be a container, for what it holds.
bool may_be_container(std::string_view element, const UnitRule& rule) {
  const bool named = name_matches(rule.record, next_markup(element, 0).name());
  for (Markup tag = next_tag(element, 0); tag; tag = next_tag(element, tag.end)) {
    if (local_name(tag.name()) == "include" && tag.bytes.find("href") != kNowhere) return true;
    if (!named && name_matches(rule.record, tag.name())) return true;
  }
  return false;
}

}  // namespace

bool UnitRule::is_wide(std::string_view name, std::size_t depth) const {
  if (depth > 1 ? all_are_wide : roots_are_wide) return true;
  const auto matches = [&](const std::string& wanted) { return name_matches(wanted, name); };
  return matches(record) || std::ranges::any_of(wide_names, matches);
}

std::set<std::string, std::less<>> repeating_names(std::string_view head) {
  std::set<std::string, std::less<>> names;
  std::vector<std::set<std::string_view>> closed_children(1);
  for (Markup tag = next_tag(head, 0); tag; tag = next_tag(head, tag.end)) {
    if (tag.kind == Markup::start_tag) {
      closed_children.emplace_back();
      continue;
    }
    if (tag.kind == Markup::end_tag) closed_children.pop_back();
    if (closed_children.empty()) break;
    const std::string_view name = tag.name();
    if (!names.contains(name) && !closed_children.back().insert(name).second) names.emplace(name);
  }
  return names;
}

LeadingRun leading_run(std::string_view text, const UnitRule& rule) {
  const Markup start = next_markup(text, 0);
  text = text.substr(0, start.end + rule.leading);
  std::vector<std::pair<std::string_view, std::size_t>> children;  // name and end
  Markup child = next_tag(text, start.end);
  while (child.opens()) {
    const std::size_t end = element_end(text, child);
    if (end == kNowhere || may_be_container(text.substr(child.begin, end - child.begin), rule)) break;
    children.emplace_back(child.name(), end);
    child = next_tag(text, end);
  }
  // The first few of many rows answer no question, and would make up most of the context.
  if (child.kind != Markup::end_tag && !children.empty()) {
    const bool run_of_rows = children.size() > 1 && children.end()[-2].first == children.back().first;
    std::string_view row = run_of_rows ? children.back().first : "";
    if (child) row = child.name();
    while (!children.empty() && children.back().first == row) children.pop_back();
  }
  return {children.empty() ? start.end : children.back().second, children.size()};
}

}  // namespace statsreduce
