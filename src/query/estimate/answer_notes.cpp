#include "query/estimate/answer_notes.hpp"

#include "base/fail.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

/// An expression may be converted for several aggregates, and each of its values counts once.
ConversionLog each_expression_once(std::span<const ConversionLog> logs) {
  ConversionLog all;
  for (const ConversionLog& log : logs) {
    for (const auto& [where, conversions] : log) {
      Conversions& most = all[where];
      const double skipped = std::max(most.skipped, conversions.skipped);
      most.merge(conversions);
      most.skipped = skipped;
    }
  }
  return all;
}

void note_skipped(const std::string& where, const Conversions& conversions, bool complete, Answer& answer) {
  const std::string& example = conversions.skipped_example;
  answer.skipped += conversions.skipped;
  answer.notes.push_back(fmt::format("--skip-non-numeric skipped {}{} of {}{}.",
                                     complete || answer.exact ? "" : "about ",
                                     count_of(static_cast<std::uint64_t>(std::llround(conversions.skipped)), "value"),
                                     where, example.empty() ? "" : ", such as " + quote(example)));
  if (const std::string& lost = conversions.rescuable_example; !lost.empty())
    answer.notes.push_back(fmt::format("Some could be read, such as {}. {}.", quote(lost), advice_for(lost, where)));
}

}  // namespace

void note_conversions(std::span<const ConversionLog> logs, const Reach& reach, bool complete, Answer& answer) {
  for (const ConversionLog& log : logs) {
    for (const auto& [where, conversions] : log) {
      if (conversions.skipped == 0 || conversions.read > 0 || !(complete || reach.never_readable.contains(where)))
        continue;
      const std::string& example = conversions.skipped_example;
      fail(Fault::usage, "--skip-non-numeric would skip every value of {}, such as {}. {}", where, quote(example),
           could_be_read(example) || read_time_or_part(example)
               ? advice_for(example, where)
               : "extract() can take a number or a date out of a text");
    }
  }
  std::set<std::string> maybe_grouped = complete ? std::set<std::string>{} : reach.maybe_grouped;
  for (const auto& [where, conversions] : each_expression_once(logs)) {
    if (conversions.skipped > 0) note_skipped(where, conversions, complete, answer);
    if (conversions.has_point_fraction || !conversions.grouped_example.empty()) maybe_grouped.erase(where);
    if (conversions.has_point_fraction || conversions.grouped_example.empty()) continue;
    const std::string doubt = fmt::format(
        R"({0} has the value {1}, whose point may part thousands. If it does, add --thousands .; if it is a decimal )"
        R"(mark, write translate({0}, ".", ",") in its place)",
        where, quote(conversions.grouped_example));
    // A value outside the sample may settle the doubt, and then `--exact` would answer.
    if (complete || answer.exact) throw Error(Fault::usage, doubt);
    answer.notes.push_back(doubt + '.');
  }
  for (const std::string& where : maybe_grouped)
    answer.notes.push_back(fmt::format(
        "If {} has values such as 1.234 that mean 1234, add --thousands . too; the sample shows none.", where));
}

void note_pitfalls(const Reach& reach, bool complete, Answer& answer) {
  const QueryPlan& plan = reach.plan;
  answer.notes.insert(answer.notes.end(), reach.hints.begin(), reach.hints.end());
  if (const auto& odd = reach.maybe_unreadable; odd && !complete) {
    answer.notes.push_back(fmt::format(
        "{} also has values that the query cannot read, such as {}. It met none in the sample; --exact would stop at "
        "any that it does not exclude.",
        odd->field, quote(odd->value)));
  }
  for (const Expression& dimension : plan.dimensions) {
    for (const Measure& measure : plan.measures) {
      const Expression* values = measure.nodes_in_parts();
      if (!answer.groups_overlap || values == nullptr || find_common_steps(plan.base, dimension, *values).empty())
        continue;
      answer.notes.push_back(fmt::format(
          "Each group takes all {} of its base nodes, and not only those beside its own {}; for those, make the "
          "repeating element the base.",
          values->source, dimension.source));
    }
  }
  if (const std::string unread = reach.outline.unread_dtd_note(); !unread.empty() && plan.reads_attributes())
    answer.notes.push_back(unread);
  if (reach.outline.unread.count > 0) answer.notes.push_back(reach.outline.unread.note());
}

}  // namespace statsreduce
