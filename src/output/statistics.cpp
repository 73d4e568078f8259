#include <fmt/format.h>

#include "base/text.hpp"
#include "output/json.hpp"
#include "output/table.hpp"

namespace statsreduce {
namespace {

constexpr std::string_view kNotChecked =
    "That IDs are unique and that IDREFs and ENTITY attributes name something is not checked, nor are the rules for "
    "the DTD itself.";

std::string closing(std::string text, const std::vector<std::string>& left_out, const Style& style) {
  for (const std::string& why : left_out) text += fmt::format(" Left out: {}.", why);
  return '\n' + style.dim(style.paragraph(printable(text)));
}

/// `{a} <v {b} <h {c}`, and how the first and third lie where that does not follow.
std::string pattern_text(const Coefficient& row, bool words) {
  if (words) return fmt::format("\"{}\"", fmt::join(row.labels, "\" \""));
  if (row.labels.size() == 1) return row.labels[0];
  std::string text = fmt::format("{{{}}} <{} {{{}}}", row.labels[0], row.relations[0], row.labels[1]);
  if (row.labels.size() == 3) text += fmt::format(" <{} {{{}}}", row.relations[2], row.labels[2]);
  return row.relations == "vvh" ? text + ", both below the first" : text;
}

Json changes_json(const std::vector<Change>& changes, const char* what) {
  Json list = Json::array();
  for (const Change& change : changes) {
    Json item{{what, change.what},
              {"change", change.kind()},
              {"count_a", to_json(change.count_a)},
              {"count_b", to_json(change.count_b)},
              {"share_a", change.share_a},
              {"share_b", change.share_b},
              {"beyond_chance", change.beyond_chance}};
    if (!change.value.empty()) item["value"] = change.value;
    list.push_back(std::move(item));
  }
  return list;
}

std::string changes_table(const std::vector<Change>& changes, const std::string& title, const Style& style) {
  Table table{{{title, Column::label}, {"value", Column::label}, {"in A"}, {"in B"}, {"", Column::label}}, {}};
  const auto share = [](double fraction) { return Rounded(Interval::exactly(fraction), 100, "%").estimate; };
  for (const Change& change : changes) {
    if (change.beyond_chance || change.kind() != "moved")
      table.rows.push_back(
          {change.what, change.value, share(change.share_a), share(change.share_b), std::string(change.kind())});
  }
  return table.rows.empty() ? "" : '\n' + table.render(style);
}

}  // namespace

std::string render_ustat(const Ustat& ustat, const Style& style) {
  if (style.format == Format::json) {
    Json json{{"exact", ustat.exact},
              {"k", ustat.radius},
              {"p", ustat.order},
              {"sampled", ustat.sampled},
              {"population", ustat.population},
              {"epsilon", ustat.l1_error},
              {"epsilon_per_coefficient", ustat.coefficient_error},
              {"delta", ustat.exact ? 0 : 1 - ustat.confidence},
              {"mass_left_out", ustat.mass_left_out},
              {"largest_left_out", ustat.largest_left_out},
              {"cut_short", ustat.cut_short},
              {"rows", Json::array()}};
    for (const Coefficient& row : ustat.rows) {
      Json item{{"pattern", ustat.words ? Json(row.labels) : Json(pattern_text(row, false))},
                {"density", to_json(row.density.estimate)},
                {"low", to_json(row.density.low)},
                {"high", to_json(row.density.high)}};
      if (!ustat.words) {
        item["nodes"] = row.labels;
        item["relations"] = row.relations;
      }
      json["rows"].push_back(std::move(item));
    }
    if (!ustat.left_out.empty()) json["left_out"] = ustat.left_out;
    return render_json(json);
  }
  if (style.format == Format::csv) {
    Csv csv(style);
    csv.text("pattern").text("density").text("low").text("high").end_row();
    for (const Coefficient& row : ustat.rows) csv.text(pattern_text(row, ustat.words)).interval(row.density).end_row();
    return csv.finish();
  }
  Table table{{{"density"}, {percent(ustat.confidence) + " interval"}, {"pattern", Column::label}}, {}};
  for (const Coefficient& row : ustat.rows) {
    const Rounded density(row.density, 100, "%");
    table.rows.push_back({density.estimate, density.range(), pattern_text(row, ustat.words)});
  }
  const char* unit = ustat.words ? "position" : "node";
  std::string text = fmt::format("ustat for k = {} and p = {}. The rows leave out {:.3g}% of the mass. ", ustat.radius,
                                 ustat.order, 100 * ustat.mass_left_out);
  if (ustat.cut_short)
    text += fmt::format("The search for the largest was cut short; none that is left out is above {:.3g}%. ",
                        100 * ustat.largest_left_out);
  if (ustat.exact) {
    text += fmt::format("Exact, from all {}.", count_of(ustat.population, unit));
  } else {
    text += fmt::format(
        "From {} of {}. With δ = {:.3g}, no density errs by more than {:.2g}, and the whole vector "
        "by at most ε = {:.2g} in L1{}.",
        with_commas(ustat.sampled), count_of(ustat.population, unit), 1 - ustat.confidence, ustat.coefficient_error,
        ustat.l1_error, ustat.l1_error >= 1 ? ", which says little: use more --nodes or a smaller -k or -p" : "");
  }
  if (!ustat.words && ustat.order > 1) text += " <v is above, and <h is before.";
  return table.render(style) + closing(text, ustat.left_out, style);
}

std::string render_verdict(const Verdict& verdict, const Style& style) {
  const Rounded share(verdict.invalid_share, 100, "%");
  std::string meaning = verdict.exact
                            ? fmt::format("All {} were checked. ", count_of(verdict.elements, "element"))
                            : fmt::format("{} of {} were checked in full, and all by the summary. ",
                                          with_commas(verdict.checked), count_of(verdict.elements, "element"));
  if (!verdict.valid)
    meaning += fmt::format(
        "{} of them are invalid{}. ", share.estimate,
        share.range().empty() ? "" : fmt::format(" ({} at {})", share.range(), percent(verdict.confidence)));
  if (verdict.valid && !verdict.exact) {
    meaning += fmt::format(
        "This shows that every name, attribute name and pair of neighbours that the summary lists is allowed and, at "
        "{}, that "
        "fewer than {} of the elements are invalid. It does not prove that none is; --exact does. ",
        percent(verdict.confidence), share.high);
  }
  if (verdict.lacks_values) meaning += "Values that --drop took were not checked. ";
  meaning += kNotChecked;
  if (style.format == Format::json) {
    Json json{
        {"valid", verdict.valid},       {"exact", verdict.exact},     {"confidence", verdict.confidence},
        {"elements", verdict.elements}, {"checked", verdict.checked}, {"invalid_share", to_json(verdict.invalid_share)},
        {"id_idref_checked", false},    {"meaning", meaning},         {"violations", Json::array()}};
    for (const Violation& one : verdict.violations) {
      json["violations"].push_back({{"file", one.file.empty() ? Json() : Json(one.file)},
                                    {"line", one.line > 0 ? Json(one.line) : Json()},
                                    {"offset", one.file.empty() ? Json() : Json(one.offset)},
                                    {"element", one.element},
                                    {"problem", one.problem}});
    }
    if (!verdict.left_out.empty()) json["left_out"] = verdict.left_out;
    return render_json(json);
  }
  Csv csv(style);
  csv.text("file").text("line").text("offset").text("element").text("problem").end_row();
  const char* if_valid = verdict.exact ? "Valid." : "No violation found.";
  std::string text = style.bold(verdict.valid ? if_valid : "Not valid.") + '\n';
  for (const Violation& one : verdict.violations) {
    csv.text(one.file)
        .text(one.line > 0 ? std::to_string(one.line) : "")
        .text(one.file.empty() ? "" : std::to_string(one.offset))
        .text(one.element)
        .text(one.problem)
        .end_row();
    const std::string place =
        one.line > 0 ? fmt::format("{}:{}", one.file, one.line) : fmt::format("{}, byte {}", one.file, one.offset);
    text +=
        printable(fmt::format("{}: {}: {}", one.file.empty() ? "in the summary" : place, one.element, one.problem)) +
        '\n';
  }
  return style.format == Format::csv ? csv.finish() : text + closing(meaning, verdict.left_out, style);
}

std::string render_comparison(const Comparison& comparison, const Style& style) {
  if (style.format == Format::json) {
    return render_json({{"distance", to_json(comparison.distance)},
                        {"indistinguishable", comparison.indistinguishable},
                        {"k", comparison.radius},
                        {"confidence", comparison.confidence},
                        {"path_distance", comparison.path_distance},
                        {"elements_a", comparison.elements_a},
                        {"elements_b", comparison.elements_b},
                        {"paths", changes_json(comparison.paths, "path")},
                        {"values", changes_json(comparison.values, "path")},
                        {"shapes", changes_json(comparison.shapes, "shape")},
                        {"left_out", comparison.left_out}});
  }
  const std::array lists{std::pair("path", &comparison.paths), std::pair("field", &comparison.values),
                         std::pair("shape", &comparison.shapes)};
  Csv csv(style);
  for (const char* title : {"kind", "what", "value", "change", "share a", "share b", "beyond chance"}) csv.text(title);
  csv.end_row();
  const Rounded distance(comparison.distance);
  std::string text = style.bold(comparison.indistinguishable ? "Indistinguishable." : "Different.") + '\n';
  text += style.paragraph(
      fmt::format("A has {} and B has {}. On a scale of 0 to 2 (L1), their shapes of radius {} are {} apart ({}), and "
                  "their paths {:.3g} (exact).",
                  count_of(comparison.elements_a, "element"), with_commas(comparison.elements_b), comparison.radius,
                  distance.estimate,
                  distance.range().empty() ? "exact" : distance.range() + " at " + percent(comparison.confidence),
                  comparison.path_distance));
  for (const auto& [title, changes] : lists) {
    text += changes_table(*changes, title, style);
    for (const Change& change : *changes) {
      csv.text(title)
          .text(change.what)
          .text(change.value)
          .text(change.kind())
          .number(change.share_a)
          .number(change.share_b)
          .text(change.beyond_chance ? "yes" : "no")
          .end_row();
    }
  }
  if (style.format == Format::csv) return csv.finish();
  return text + closing(
                    "Shares of paths and shapes are of all elements; those of values are within their field. A move is "
                    "listed if chance cannot explain it.",
                    comparison.left_out, style);
}

}  // namespace statsreduce
