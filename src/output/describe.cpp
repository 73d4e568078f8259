#include "output/describe.hpp"

#include <fmt/format.h>

#include "output/answers.hpp"
#include "output/json.hpp"
#include "output/notes.hpp"
#include "query/path_index.hpp"
#include "query/query_file.hpp"
#include "query/suggestions.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kShownChildren = 24;
constexpr std::size_t kShownKeys = 8;
constexpr std::size_t kShownLines = 400;
constexpr std::size_t kShownInputs = 8;

class TreeTable {
 public:
  explicit TreeTable(bool all) : all_(all) {}

  Table table{{{"path", Column::label}, {"count"}, {"values", Column::label}}, {}};

  void add_children(const FoldedPath& parent, const std::string& indent) {
    std::size_t shown = 0;
    std::uint64_t hidden = 0;
    std::uint64_t hidden_nodes = 0;
    for (const FoldedPath& path : parent.children) {
      if (is_namespace_declaration(path.name) && !all_) continue;
      const std::size_t most = parent.children.size() > 2 * kShownChildren ? kShownChildren / 2 : 2 * kShownChildren;
      if (all_ || (shown++ < most && table.rows.size() < kShownLines)) {
        add(path, indent);
      } else {
        ++hidden, hidden_nodes += path.count;
      }
    }
    if (hidden > 0)
      table.rows.push_back(
          {fmt::format("{}({} more; see --all)", indent, with_commas(hidden)), with_commas(hidden_nodes)});
  }

 private:
  void add(const FoldedPath& path, const std::string& indent) {
    table.rows.push_back({indent + path.name, with_commas(path.count), remarks_on(path)});
    const std::vector<const std::string*> keys = commonest_keys(path, all_ ? SIZE_MAX : kShownKeys);
    for (const std::string* key : keys) {
      table.rows.push_back({fmt::format("{}  [@{}]", indent, *key), with_commas(path.keyed.at(*key).count()),
                            field_line(path.keyed.at(*key))});
    }
    if (keys.size() < path.keyed.size())
      table.rows.push_back({fmt::format("{}  ({} more keys)", indent, with_commas(path.keyed.size() - keys.size()))});
    add_children(path, indent + (indent.size() < 60 ? "  " : ""));
  }

  bool all_;
};

void add_field(Json& json, const FieldStats& field) {
  if (field.count() == 0) return;
  const FieldOverview overview(field);
  json["kind"] = overview.kind;
  if (field.dropped) return;
  json["kinds"] = {{"number", field.numbers.count},
                   {"decimal_comma", field.comma_numbers.count},
                   {"date", field.dates},
                   {"text", field.texts},
                   {"missing", field.missing}};
  if (field.numbers.count > 0) json["min"] = to_json(field.least()), json["max"] = to_json(field.greatest());
  if (field.dates > 0) json["first"] = field.times.first(), json["last"] = field.times.last();
  json["distinct"] = field.values.many ? Json() : Json(overview.commonest.size());
  for (const auto& [value, count] : overview.commonest) json["values"].push_back({{"value", value}, {"count", count}});
  for (const auto& [month, count] : overview.months) json["months"].push_back({{"value", month}, {"count", count}});
}

Json path_json(const PathIndex& index, PathId id) {
  const PathNode& node = *index[id].node;
  Json json{{"path", index.text(id)}, {"count", node.count}};
  if (node.records > 0) json["records"] = node.records;
  add_field(json, node.field());
  for (const auto& [key, field] : node.keyed) {
    Json keyed{{"key", key}, {"count", field.count()}};
    add_field(keyed, field);
    json["keys"].push_back(std::move(keyed));
  }
  for (PathId child = id + 1; child < index[id].end; child = index[child].end) {
    if (index[child].is_attribute()) json["attributes"].push_back(path_json(index, child));
  }
  return json;
}

std::string description_json(const SketchData& sketch, const std::vector<std::string>& commands) {
  const SketchOptions& options = sketch.options;
  Json json{{"elements", sketch.summary.elements()},
            {"bytes", sketch.input_bytes()},
            {"whole", sketch.records.is_whole()},
            {"kept_units", sketch.records.units().size()},
            {"options",
             {{"size", options.size},
              {"seed", options.seed},
              {"nodes", options.nodes},
              {"k", options.depth},
              {"record", options.record},
              {"drop", options.drop}}},
            {"paths", Json::array()},
            {"shards", Json::array()},
            {"left_out", sketch.left_out},
            {"notes", reading_notes(sketch)},
            {"queries", commands}};
  const PathIndex index(sketch.summary);
  for (PathId id = 1; id < index.size(); ++id) {
    if (!index[id].is_attribute()) json["paths"].push_back(path_json(index, id));
  }
  for (const std::uint64_t identity : sketch.shard_order()) {
    const Shard& shard = sketch.shards.at(identity);
    json["shards"].push_back(
        {{"name", shard.name}, {"site", shard.site}, {"bytes", shard.bytes}, {"documents", shard.documents}});
  }
  return render_json(json);
}

std::string description_csv(const SketchData& sketch, const Style& style) {
  Csv csv;
  for (const char* title : {"path", "count", "kind", "min", "max", "distinct", "commonest"}) csv.text(title);
  csv.end_row();
  const PathIndex index(sketch.summary);
  for (PathId id = 1; id < index.size(); ++id) {
    const FieldStats field = index[id].node->field();
    const FieldOverview overview(field);
    csv.text(index.text(id))
        .number(static_cast<double>(index[id].node->count))
        .text(overview.kind)
        .text(overview.low)
        .text(overview.high);
    csv.text(field.values.many ? "" : std::to_string(overview.commonest.size()))
        .text(overview.commonest.empty() ? "" : overview.commonest[0].first)
        .end_row();
  }
  return csv.finish(style);
}

std::string list_inputs_and_records(const SketchData& sketch, bool all) {
  const auto listed = [&](std::string_view title, const std::vector<std::string>& lines) {
    const std::size_t shown = all ? lines.size() : std::min(lines.size(), kShownInputs);
    std::string text = lines.empty() ? "" : fmt::format("\n{}:\n", title);
    for (const std::string& line : std::span(lines).first(shown)) text += "  " + printable(line) + '\n';
    return shown < lines.size() ? text + fmt::format("  ({} more; see --all)\n", with_commas(lines.size() - shown))
                                : text;
  };
  std::vector<std::string> records;
  for (const auto& [path, count] : record_paths(sketch.summary))
    records.push_back(fmt::format("{} ({})", path, with_commas(count)));
  std::vector<std::string> inputs;
  for (const std::uint64_t identity : sketch.shard_order()) {
    const Shard& shard = sketch.shards.at(identity);
    inputs.push_back(fmt::format("{} ({})", shard.name, format_bytes(static_cast<double>(shard.bytes))));
  }
  return listed("Records, each kept or dropped whole", records) + listed("Read from", inputs) +
         listed("Left out", sketch.left_out);
}

}  // namespace

std::string field_line(const FieldStats& field) {
  const FieldOverview overview(field);
  if (field.dropped) return fmt::format("dropped; up to {} long", count_of(field.longest, "byte"));
  std::string line = overview.kind;
  const std::uint64_t others = field.texts + field.comma_numbers.count;
  const std::string& example = field.text_example.empty() ? field.comma_example : field.text_example;
  if (overview.kind == "mixed")
    line = fmt::format("{} of {} {}", with_commas(std::max(field.numbers.count, field.dates)),
                       with_commas(field.count()), field.numbers.count > field.dates ? "numbers," : "dates,");
  if (field.rounded_integers || field.times_by_text) line += " about";
  if (!overview.low.empty())
    line += overview.low == overview.high ? " " + overview.low : fmt::format(" {} to {}", overview.low, overview.high);
  if (field.missing > 0 && overview.kind != "text") line += fmt::format(", {} missing", with_commas(field.missing));
  if (field.values.many || overview.kind == "date")
    return others > 0 ? fmt::format("{}, such as \"{}\"", line, leading_bytes(example, 40)) : line;
  if (overview.commonest.size() == 1)
    return overview.low.empty() ? fmt::format("always \"{}\"", overview.commonest[0].first) : line;
  line += fmt::format(", {} values:", with_commas(overview.commonest.size()));
  for (std::size_t i = 0; i < std::min<std::size_t>(3, overview.commonest.size()); ++i) {
    line += fmt::format("{} {} ({})", i > 0 ? "," : "", fit_width(overview.commonest[i].first, 24),
                        with_commas(overview.commonest[i].second));
  }
  return line;
}

std::string remarks_on(const FoldedPath& path) {
  std::vector<std::string> remarks;
  if (path.records > 0) remarks.emplace_back("record");
  if (path.nests > 1) remarks.push_back(fmt::format("nests {} deep", path.nests));
  if (path.field.count() > 0) remarks.push_back(field_line(path.field));
  if (path.name == kPool) remarks.emplace_back("further paths, too many to list");
  if (local_name(path.name) == "include" && std::ranges::count(path.children, "@href", &FoldedPath::name) > 0)
    remarks.emplace_back("names no shard of a child site");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::string headline(const SketchData& sketch) {
  const std::string kept = sketch.records.is_whole()
                               ? "The sketch holds all of it."
                               : fmt::format("The sketch holds {} of it (--size {}, --seed {}).",
                                             format_bytes(static_cast<double>(sketch.records.stored_bytes())),
                                             size_option(sketch.options.size), sketch.options.seed);
  return fmt::format("{} in {} of XML, in {}. {}", count_of(sketch.summary.elements(), "element"),
                     format_bytes(static_cast<double>(sketch.input_bytes())), count_of(sketch.shards.size(), "file"),
                     kept);
}

std::string render_description(const SketchData& sketch, const std::string& source, const Style& style, bool all) {
  std::vector<std::string> commands;
  for (const Query& query : suggest_queries(sketch))
    commands.push_back(fmt::format("statsreduce query {} {}", source, as_options(query)));
  if (style.format == Format::json) return description_json(sketch, commands);
  if (style.format == Format::csv) return description_csv(sketch, style);
  TreeTable tree(all);
  tree.add_children(fold_summary(sketch.summary), "");
  std::string text = style.paragraph(headline(sketch) + " All figures below are exact.") + '\n' +
                     tree.table.render(style) + list_inputs_and_records(sketch, all);
  if (!commands.empty()) text += "\nQueries to try:\n";
  for (const std::string& command : commands) text += "  " + printable(command) + '\n';
  return text;
}

}  // namespace statsreduce
