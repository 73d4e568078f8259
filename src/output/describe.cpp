#include "output/describe.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/value.hpp"
#include "output/json.hpp"
#include "output/style.hpp"
#include "output/table.hpp"
#include "xml/names.hpp"

namespace statsreduce {
namespace {

using Kind = FieldDescription::Kind;

constexpr std::size_t kShownChildren = 24;
constexpr std::size_t kShownKeys = 8;
constexpr std::size_t kShownLines = 400;
constexpr std::size_t kShownInputs = 8;

std::string name_of(Kind kind) {
  switch (kind) {
    case Kind::empty: return "empty";
    case Kind::number: return "number";
    case Kind::date: return "date";
    case Kind::text: return "text";
    case Kind::mixed: return "mixed";
    case Kind::dropped: return "dropped";
  }
  return "unknown";
}

/// Calls `visit` with each path and its text, such as `/a/@b`, parents first.
template <class Visit>
void for_each_path(const std::vector<PathDescription>& paths, const std::string& above, const Visit& visit) {
  for (const PathDescription& path : paths) {
    const std::string text = above + '/' + path.name;
    visit(path, text);
    for_each_path(path.children, text, visit);
  }
}

class TreeTable {
 public:
  explicit TreeTable(bool all) : all_(all) {}

  Table table{{{"path", Column::label}, {"count"}, {"values", Column::label}}, {}};

  void add_siblings(const std::vector<PathDescription>& paths, const std::string& indent) {
    const std::size_t most = paths.size() > 2 * kShownChildren ? kShownChildren / 2 : 2 * kShownChildren;
    std::size_t met = 0;
    std::uint64_t hidden = 0;
    std::uint64_t hidden_nodes = 0;
    for (const PathDescription& path : paths) {
      if (is_namespace_declaration(path.name) && !all_) continue;
      ++met;
      if (all_ || (met <= most && table.rows.size() < kShownLines)) {
        add(path, indent);
      } else {
        ++hidden;
        hidden_nodes += path.count;
      }
    }
    if (hidden > 0)
      table.rows.push_back(
          {fmt::format("{}({} more; see --all)", indent, with_commas(hidden)), with_commas(hidden_nodes)});
  }

 private:
  void add(const PathDescription& path, const std::string& indent) {
    table.rows.push_back({indent + path.name, with_commas(path.count), remarks_on(path)});
    const auto keys = commonest_keys(path, all_ ? SIZE_MAX : kShownKeys);
    for (const PathDescription::Keyed* keyed : keys)
      table.rows.push_back(
          {fmt::format("{}  [@{}]", indent, keyed->key), with_commas(keyed->field.count), field_line(keyed->field)});
    if (keys.size() < path.keys.size())
      table.rows.push_back({fmt::format("{}  ({} more keys)", indent, with_commas(path.keys.size() - keys.size()))});
    add_siblings(path.children, indent + (indent.size() < 60 ? "  " : ""));
  }

  bool all_;
};

Json number_json(const std::string& text) { return to_json(Number::of_text(text, parse_value(text).number)); }

void add_field(Json& json, const FieldDescription& field) {
  if (field.count == 0) return;
  json["kind"] = name_of(field.kind);
  if (field.kind == Kind::dropped) return;
  json["kinds"] = {{"number", field.numbers},
                   {"decimal_comma", field.comma_numbers},
                   {"date", field.dates},
                   {"text", field.texts},
                   {"missing", field.missing}};
  if (field.numbers > 0) {
    json["min"] = number_json(field.number_range.low);
    json["max"] = number_json(field.number_range.high);
  }
  if (field.dates > 0) {
    json["first"] = field.date_range.low;
    json["last"] = field.date_range.high;
  }
  json["distinct"] = field.has_many_values ? Json() : Json(field.values.size());
  json["distinct_estimate"] = field.distinct ? to_json(*field.distinct) : Json();
  for (const auto& [value, count] : field.commonest)
    json["commonest"].push_back({{"value", value}, {"count", to_json(count)}});
  for (const auto& [value, count] : field.values) json["values"].push_back({{"value", value}, {"count", count}});
  for (const auto& [month, count] : field.months) json["months"].push_back({{"value", month}, {"count", count}});
}

Json path_json(const PathDescription& path, const std::string& text) {
  Json json{{"path", text}, {"count", path.count}};
  if (path.records > 0) json["records"] = path.records;
  add_field(json, path.field);
  for (const auto& [key, field] : path.keys) {
    Json keyed{{"key", key}, {"count", field.count}};
    add_field(keyed, field);
    json["keys"].push_back(std::move(keyed));
  }
  for (const PathDescription& child : path.children) {
    if (child.is_attribute()) json["attributes"].push_back(path_json(child, text + '/' + child.name));
  }
  return json;
}

std::string description_json(const Description& description, const std::vector<std::string>& commands) {
  const Overview& overview = description.overview;
  const SketchOptions& options = overview.options;
  Json json{{"elements", overview.elements},
            {"bytes", overview.bytes},
            {"whole", overview.whole},
            {"kept_units", overview.kept_units},
            {"condensed_units", overview.condensed_units},
            {"options",
             {{"size", options.size},
              {"seed", options.seed},
              {"nodes", options.nodes},
              {"k", options.depth},
              {"record", options.record},
              {"drop", options.drop}}},
            {"record", description.record.empty() ? Json() : Json(description.record)},
            {"paths", Json::array()},
            {"shards", Json::array()},
            {"left_out", description.left_out},
            {"notes", description.notes},
            {"queries", commands}};
  for_each_path(description.paths, "", [&](const PathDescription& path, const std::string& text) {
    if (!path.is_attribute()) json["paths"].push_back(path_json(path, text));
  });
  for (const Description::File& file : description.files)
    json["shards"].push_back(
        {{"name", file.name}, {"site", file.site}, {"bytes", file.bytes}, {"documents", file.documents}});
  return render_json(json);
}

std::string description_csv(const Description& description, const Style& style) {
  Csv csv(style);
  for (const char* title : {"path", "count", "kind", "min", "max", "distinct", "commonest"}) csv.text(title);
  csv.end_row();
  for_each_path(description.paths, "", [&](const PathDescription& path, const std::string& text) {
    const FieldDescription& field = path.field;
    csv.text(text).number(static_cast<double>(path.count)).text(name_of(field.kind));
    csv.text(field.range().low).text(field.range().high);
    csv.text(field.has_many_values ? "" : std::to_string(field.values.size()));
    csv.text(field.values.empty() ? "" : field.values[0].value).end_row();
  });
  return csv.finish();
}

std::string titled_list(std::string_view title, const std::vector<std::string>& lines, bool all) {
  if (lines.empty()) return "";
  const std::size_t shown = all ? lines.size() : std::min(lines.size(), kShownInputs);
  std::string text = fmt::format("\n{}:\n", title);
  for (const std::string& line : std::span(lines).first(shown)) text += "  " + printable(line) + '\n';
  if (shown < lines.size()) text += fmt::format("  ({} more; see --all)\n", with_commas(lines.size() - shown));
  return text;
}

/// The commonest first.
std::vector<std::string> record_lines(const Description& description) {
  std::multimap<std::uint64_t, std::string, std::greater<>> by_count;
  for_each_path(description.paths, "", [&](const PathDescription& path, const std::string& text) {
    if (path.records > 0) by_count.emplace(path.records, text);
  });
  std::vector<std::string> lines;
  lines.reserve(by_count.size());
  for (const auto& [count, path] : by_count) lines.push_back(fmt::format("{} ({})", path, with_commas(count)));
  return lines;
}

std::vector<std::string> file_lines(const Description& description) {
  std::vector<std::string> lines;
  lines.reserve(description.files.size());
  for (const Description::File& file : description.files)
    lines.push_back(fmt::format("{} ({})", file.name, format_bytes(static_cast<double>(file.bytes))));
  return lines;
}

std::string kind_and_range(const FieldDescription& field) {
  std::string line = name_of(field.kind);
  if (field.kind == Kind::mixed) {
    line = fmt::format("{} of {} {}", with_commas(std::max(field.numbers, field.dates)), with_commas(field.count),
                       field.numbers > field.dates ? "numbers," : "dates,");
  }
  if (field.range_is_approximate) line += " about";
  const auto& [low, high] = field.range();
  if (!low.empty()) line += low == high ? " " + low : fmt::format(" {} to {}", low, high);
  if (field.missing > 0 && field.kind != Kind::text) line += fmt::format(", {} missing", with_commas(field.missing));
  return line;
}

std::string about(const Interval& count) { return (count.exact ? "" : "about ") + Rounded(count).estimate; }

std::string commonest_text(const FieldDescription& field) {
  std::vector<std::string> parts;
  for (const auto& [value, count] :
       std::span(field.commonest).first(std::min<std::size_t>(3, field.commonest.size()))) {
    const Rounded rounded(count);
    parts.push_back(fmt::format("{} ({})", fit_width(value, 24), count.exact ? rounded.estimate : rounded.range()));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string field_line(const FieldDescription& field) {
  if (field.kind == Kind::dropped) return fmt::format("dropped; up to {} long", count_of(field.longest, "byte"));
  std::string line = kind_and_range(field);
  if (field.has_many_values || field.kind == Kind::date) {
    const bool has_others = field.texts + field.comma_numbers > 0;
    if (field.has_many_values && field.distinct) line += fmt::format(", {} values", about(*field.distinct));
    if (!field.commonest.empty()) return line + ": " + commonest_text(field);
    return has_others ? fmt::format("{}, such as \"{}\"", line, leading_bytes(field.example, 40)) : line;
  }
  if (field.values.size() == 1)
    return field.range().low.empty() ? fmt::format("always \"{}\"", field.values[0].value) : line;
  line += fmt::format(", {} values:", with_commas(field.values.size()));
  for (std::size_t i = 0; i < std::min<std::size_t>(3, field.values.size()); ++i)
    line += fmt::format("{} {} ({})", i > 0 ? "," : "", fit_width(field.values[i].value, 24),
                        with_commas(field.values[i].count));
  return line;
}

std::string remarks_on(const PathDescription& path) {
  std::vector<std::string> remarks;
  if (path.records > 0) remarks.emplace_back("record");
  if (path.nests > 1) remarks.push_back(fmt::format("nests {} deep", path.nests));
  if (path.field.count > 0) remarks.push_back(field_line(path.field));
  if (path.name == "*") remarks.emplace_back("further paths, too many to list");
  if (local_name(path.name) == "include" && std::ranges::count(path.children, "@href", &PathDescription::name) > 0)
    remarks.emplace_back("names no shard of a child site");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::vector<const PathDescription::Keyed*> commonest_keys(const PathDescription& path, std::size_t most) {
  std::vector<const PathDescription::Keyed*> keys;
  for (const PathDescription::Keyed& keyed : path.keys) {
    if (keyed.field.count > 1 || path.keys.size() <= most) keys.push_back(&keyed);
  }
  std::ranges::stable_sort(keys, std::greater(),
                           [](const PathDescription::Keyed* keyed) { return keyed->field.count; });
  keys.resize(std::min(most, keys.size()));
  return keys;
}

std::string render_overview(const Overview& overview) {
  const std::string kept = overview.whole
                               ? "The sketch holds all of it."
                               : fmt::format("The sketch holds the facts of {}, and {} as XML (--size {}, --seed {}).",
                                             count_of(overview.condensed_units, "record"),
                                             format_bytes(static_cast<double>(overview.kept_bytes)),
                                             size_option(overview.options.size), overview.options.seed);
  return fmt::format("{} in {} of XML, in {}. {}", count_of(overview.elements, "element"),
                     format_bytes(static_cast<double>(overview.bytes)), count_of(overview.files, "file"), kept);
}

std::string render_description(const Description& description, const std::string& source, const Style& style,
                               bool all) {
  std::vector<std::string> commands;
  commands.reserve(description.suggestions.size());
  for (const NamedQuery& suggestion : description.suggestions)
    commands.push_back(fmt::format("statsreduce query {} {}", source, as_options(suggestion.query)));
  if (style.format == Format::json) return description_json(description, commands);
  if (style.format == Format::csv) return description_csv(description, style);
  TreeTable tree(all);
  tree.add_siblings(description.folded_paths, "");
  return style.paragraph(render_overview(description.overview) +
                         " The figures below are exact, unless they say \"about\" or give a 95% interval.") +
         '\n' + tree.table.render(style) +
         titled_list("Records, each kept or dropped whole", record_lines(description), all) +
         titled_list("Read from", file_lines(description), all) + titled_list("Left out", description.left_out, all) +
         titled_list("Queries to try", commands, true);
}

}  // namespace statsreduce
