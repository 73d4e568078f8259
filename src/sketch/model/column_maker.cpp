#include "sketch/model/column_maker.hpp"

#include <algorithm>

namespace statsreduce {
namespace {

/// What the summary has of one column.
struct Listed {
  std::map<std::string_view, std::uint64_t> counts;
  bool has_numbers = false;
};
using ListedValues = std::map<ColumnId, Listed>;

NameId place_among(const std::vector<std::string>& sorted, std::string_view name) {
  return static_cast<NameId>(std::lower_bound(sorted.begin(), sorted.end(), name) - sorted.begin());
}

void list_values_below(const PathNode& parent, const std::vector<std::string>& names, ListedValues& listed) {
  for (const auto& [name, node] : parent.children) {
    const ColumnId column = column_of(place_among(names, name));
    const auto add = [&](const FieldStats& field) {
      for (const auto& [value, count] : field.values.counts) listed[column].counts[value] += count;
      if (field.values.many && has_only_numbers_and_dates(field)) listed[column].has_numbers = true;
    };
    add(node.unkeyed);
    add(node.other_keys);
    for (const auto& [key, field] : node.keyed) add(field);
    list_values_below(node, names, listed);
  }
}

char* put_code(std::uint32_t code, char* out) {
  if (code >= 256U - cell_tag::first_code) return put_tagged(cell_tag::long_code, code, out);
  *out = static_cast<char>(cell_tag::first_code + code);
  return out + 1;
}

}  // namespace

ColumnMaker::ColumnMaker(const KeyTable& names_of_rows, const Outline& outline, Spare spare) : spare_(spare) {
  std::vector<std::string>& names = vocabulary_->names;
  for (std::uint32_t name = 0; name < names_of_rows.size(); ++name) names.emplace_back(names_of_rows[name]);
  std::ranges::sort(names);
  for (std::uint32_t name = 0; name < names.size(); ++name)
    sorted_names_.push_back(place_among(names, names_of_rows[name]));

  ListedValues listed;
  list_values_below(outline.summary, names, listed);
  for (const auto& [input, tree] : outline.unplaced) list_values_below(tree, names, listed);
  for (const auto& [column, own] : listed) {
    has_numbers_[column] = own.has_numbers;
    const auto& counts = own.counts;
    if (counts.empty()) continue;
    std::vector<std::pair<std::string_view, std::uint64_t>> values(counts.begin(), counts.end());
    // The commonest get the codes of one byte.
    std::ranges::stable_sort(values, std::greater(), [](const auto& value) { return value.second; });
    CellBuffer dictionary;
    for (std::uint32_t code = 0; code < values.size(); ++code) {
      codes_[column].add(value_word(values[code].first)).first = code;
      dictionary.keep_until(put_text(values[code].first, dictionary.end()));
    }
    vocabulary_->dictionaries.add(column, dictionary.bytes());
  }
}

[[gnu::always_inline]] inline char* ColumnMaker::put_cell(Level level, ColumnId column, const Cell& cell,
                                                          char* out) const {
  if (cell.kind == Cell::has_length) return put_tagged(cell_tag::length, cell.omitted, out);
  const bool may_be_listed =
      cell.kind == Cell::has_hash || (!cell.text.empty() && cell.text.size() <= kLongestFewValue);
  if (may_be_listed && codes_[column].size() > 0) {
    const std::uint64_t word = cell.kind == Cell::has_hash ? cell.word : value_word(cell.text);
    if (const std::uint32_t* code = codes_[column].find(word)) return put_code(*code, put_padding(cell.omitted, out));
  }
  const bool is_needed = level == Level::names || spare_ == Spare::all || cell.text.empty() ||
                         (has_numbers_[column] && (starts_as_number(cell.text) || is_absent(cell.text)));
  const bool keeps_text = cell.kind == Cell::has_text && is_needed;
  if (keeps_text) return put_text(cell.text, put_padding(cell.omitted, out));
  if (spare_ == Spare::all) return put_word(cell.word, put_padding(cell.omitted, out));
  return put_tagged(cell_tag::length, cell.characters(), out);
}

Columns ColumnMaker::make(Level level, std::string_view all_rows) const {
  std::vector<CellBuffer> buffers(kColumnIds);
  CellBuffer& structure = buffers[kMainColumn];
  std::vector<NameId> open;
  for (RowItems rows(all_rows); rows.left() > 0;) {
    NameId name = 0;
    std::uint64_t item = structure_item::close;
    if (rows.is_at_name()) {
      name = sorted_names_[rows.name()];
      item = rows.is_at_name() ? structure_item::open(name) : structure_item::leaf(name);
    } else {
      name = open.back();
      open.pop_back();
    }
    structure.keep_until(put_varint(item, structure.end()));
    if (item == structure_item::open(name)) {
      open.push_back(name);
    } else {
      CellBuffer& column = buffers[column_of(name)];
      column.keep_until(put_cell(level, column_of(name), rows.cell(), column.end()));
    }
  }
  Columns columns;
  for (ColumnId id = 0; id < kColumnIds; ++id) {
    if (!buffers[id].bytes().empty()) columns.add(id, buffers[id].bytes());
  }
  return columns;
}

}  // namespace statsreduce
