#include "extract/notes.hpp"

#include <fmt/format.h>

#include "query/estimate/answer_notes.hpp"

namespace statsreduce {
namespace {

void note_other_records(const ExtractPlan& plan, const Reach& reach, Notes& notes) {
  constexpr std::size_t most_named = 5;
  std::vector<PathId> bases;
  for (const Place& place : reach.base.places) bases.push_back(place.path);
  std::vector<std::string> named;
  for (const PathId other : other_records(reach.index, bases)) {
    if (named.size() == most_named) {
      named.emplace_back("more");
      break;
    }
    named.push_back(fmt::format("{} {}", with_commas(reach.index[other].node->count), reach.index.query_text(other)));
  }
  if (named.empty()) return;
  notes.insert(printable(
      fmt::format("Left out, since the main record is {}: {}. --base chooses others, or several as in 'a | b'.",
                  plan.query.query.base, fmt::join(named, ", "))));
}

double nodes_at(const Places& places, const PathIndex& index) {
  double count = 0;
  for (const Place& place : places) count += static_cast<double>(index[place.path].node->count);
  return count;
}

/// Two lists from one repeating child look aligned, but a child that lacks a field leaves no gap.
void note_unaligned_lists(const ExtractPlan& plan, const Reach& reach, Notes& notes) {
  const std::vector<Expression>& columns = plan.query.dimensions;
  for (std::size_t one = 0; one < columns.size(); ++one) {
    for (std::size_t other = one + 1; other < columns.size() && reach.dimensions[one].most > 1; ++other) {
      if (columns[one].type != Type::nodes || columns[other].type != Type::nodes) continue;
      for (const CommonSteps& common : find_common_steps(plan.query.base, columns[one], columns[other])) {
        const Facts children = reach.follow(common.steps, reach.base.places);
        const auto is_in_each = [&](std::size_t column) {
          return nodes_at(reach.dimensions[column].places, reach.index) == nodes_at(children.places, reach.index);
        };
        if (common.other_steps || children.most <= 1 || (is_in_each(one) && is_in_each(other))) continue;
        notes.insert(
            printable(fmt::format("The lists {0} and {1} are not aligned, because not every {2} has one of each. Make "
                                  "{2} the base, or leave out --select.",
                                  columns[one].source, columns[other].source, source_of(common.steps.steps))));
        return;
      }
    }
  }
}

}  // namespace

void note_reading(const ExtractPlan& plan, const ConversionLog& conversions, const Reach& reach, bool complete,
                  Notes& notes) {
  Answer answer;
  note_conversions({&conversions, 1}, reach, complete, answer);
  note_pitfalls(reach, true, answer);
  notes.insert(answer.notes.begin(), answer.notes.end());
  if (plan.asked.base.empty()) note_other_records(plan, reach, notes);
  if (!plan.asked.select.empty()) note_unaligned_lists(plan, reach, notes);
}

Extracted outcome_of(const ExtractPlan& plan, std::uint64_t rows, const Notes& notes) {
  Extracted extracted{plan.query.query.base, {}, rows, plan.notes};
  for (const NamedColumn& column : plan.named_columns()) extracted.columns.push_back(column.name);
  extracted.notes.insert(extracted.notes.end(), notes.begin(), notes.end());
  return extracted;
}

}  // namespace statsreduce
