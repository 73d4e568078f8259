#include "schema/column_names.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"

namespace statsreduce {
namespace {

struct Name {
  std::span<const std::string> labels;
  std::size_t used = 1;

  [[nodiscard]] std::string text() const { return fmt::format("{}", fmt::join(labels.last(used), "_")); }
};

/// Returns whether any name grew.
bool lengthen_those_that_clash(std::vector<Name>& names) {
  std::map<std::string, std::vector<Name*>> by_text;
  for (Name& name : names) by_text[unicode_lower(name.text())].push_back(&name);
  bool grew = false;
  for (const auto& [text, clashing] : by_text) {
    if (clashing.size() == 1) continue;
    for (Name* name : clashing) {
      if (name->used == name->labels.size()) continue;
      ++name->used;
      grew = true;
    }
  }
  return grew;
}

/// The first of equal names stays, and no number makes a name that another field has.
void number_those_that_clash(std::vector<std::string>& names) {
  std::set<std::string> taken;
  std::vector<std::string*> clashing;
  for (std::string& name : names) {
    if (!taken.insert(unicode_lower(name)).second) clashing.push_back(&name);
  }
  for (std::string* name : clashing) {
    std::size_t number = 2;
    while (!taken.insert(unicode_lower(fmt::format("{}_{}", *name, number))).second) ++number;
    *name += fmt::format("_{}", number);
  }
}

}  // namespace

std::vector<std::string> shortest_unique_names(std::span<const Labels> fields) {
  std::vector<Name> names;
  for (const Labels& labels : fields) names.push_back({labels});
  while (lengthen_those_that_clash(names)) continue;
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const Name& name : names) texts.push_back(name.text());
  number_those_that_clash(texts);
  return texts;
}

}  // namespace statsreduce
