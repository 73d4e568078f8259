#include "sketch/model/sample_table.hpp"

namespace statsreduce {

void Columns::add(ColumnId id, std::string_view bytes) {
  std::string padded;
  padded.reserve(bytes.size() + kScanPadding);
  emplace(id, std::move(padded.append(bytes).append(kScanPadding, '\0')));
}

std::string_view Columns::bytes(ColumnId id) const {
  const auto found = find(id);
  if (found == end()) return {};
  const std::string& padded = *found->second;
  return {padded.data(), padded.size() - kScanPadding};
}

std::vector<std::string_view> Vocabulary::dictionary(ColumnId id) const {
  std::vector<std::string_view> texts;
  for (RowItems cells(dictionaries.bytes(id)); cells.left() > 0;) texts.push_back(cells.cell().text);
  return texts;
}

}  // namespace statsreduce
