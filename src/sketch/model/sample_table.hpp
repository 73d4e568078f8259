#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/lazy.hpp"
#include "sketch/model/record_sample.hpp"
#include "xml/limits.hpp"

// One level of a record sample as it is stored and queried: in *blocks* of some thousand units, each read on its own.
// A block of XML has that as its one column. A block of condensed records has a column of cells for each name, and
// one for the structure, so that a query reads only what it names:
//
//   structure   open order, leaf @id, leaf city, close,   open order, leaf @id, leaf city, close
//   order       length(12)                                length(12)
//   @id         "7"                                       "8"
//   city        code 0                                    code 0
//
// A code is a place in the column's *dictionary*, which all blocks share. It has the values that the summary lists.

namespace statsreduce {

using ColumnId = std::uint32_t;
/// The XML, or the structure.
constexpr ColumnId kMainColumn = 0;
/// Past 256 names they share columns, which bounds a file's sections.
constexpr ColumnId column_of(NameId name) { return 1 + name % 256U; }
constexpr std::size_t kColumnIds = 257;

/// The numbers of the structure.
namespace structure_item {
constexpr std::uint64_t close = 0;
constexpr std::uint64_t leaf(NameId name) { return 2U * name + 1; }
constexpr std::uint64_t open(NameId name) { return 2U * name + 2; }
}  // namespace structure_item

/// Of a block's XML, or of its rows' costs.
constexpr std::uint64_t kBlockBytes = 2 << 20;

/// Each is followed by `kScanPadding` zeros, so that values can be read by words.
struct Columns : std::map<ColumnId, Lazy<std::string>> {
  void add(ColumnId id, std::string_view bytes);
  /// Without the zeros, and empty if there is none.
  [[nodiscard]] std::string_view bytes(ColumnId id) const;
};

/// A kept unit of any stratum.
struct SampledUnit : KeptUnit {
  std::string_view bytes;  ///< Its XML, followed by `kScanPadding` readable bytes.
  double probability = 1;  ///< Of having been kept.
};

struct Block {
  Lazy<UnitList> units;
  Columns columns;

  /// For a block of XML.
  template <class Visit>
  void for_each_with_xml(const Visit& visit) const {
    ByteReader xml(columns.bytes(kMainColumn));
    units->for_each([&](const KeptUnit& unit, double probability) {
      visit(SampledUnit{unit, xml.take(unit.length), probability});
    });
  }
};

/// What both condensed levels refer to.
struct Vocabulary {
  std::vector<std::string> names;  ///< By `NameId`, and sorted.
  Columns dictionaries;            ///< Cells of text.

  /// By code.
  [[nodiscard]] std::vector<std::string_view> dictionary(ColumnId id) const;
};

/// What a table of facts keeps of values that no query would read there.
enum class Spare : std::uint8_t {
  lengths,
  all,  ///< For a part of a checkpoint, whose summary may yet change which those are.
};

struct SampleTable {
  std::shared_ptr<const Vocabulary> vocabulary;  ///< Null if the blocks hold XML.
  std::vector<Block> blocks;                     ///< In order of shard and offset.
};

/// Reads a column's cells in order.
class ColumnReader {
 public:
  ColumnReader() = default;
  ColumnReader(const Block& block, const Vocabulary& vocabulary, ColumnId id)
      : bytes_(block.columns.bytes(id)), texts_(vocabulary.dictionary(id)) {}

  [[gnu::always_inline]] Cell next() {
    Cell cell;
    std::uint8_t tag = bytes_.byte();
    if (tag == cell_tag::padding) [[unlikely]] {
      cell.omitted = bytes_.varint();
      tag = bytes_.byte();
    }
    if (tag >= cell_tag::long_code) {
      const std::uint64_t code =
          tag == cell_tag::long_code ? bytes_.varint() : tag - std::uint64_t{cell_tag::first_code};
      if (code >= texts_.size()) ByteReader::refuse("a code stands for no value");
      cell.text = texts_[code];
    } else {
      read_cell(tag, bytes_, cell);
    }
    return cell;
  }

 private:
  ByteReader bytes_;
  std::vector<std::string_view> texts_;  ///< By code.
};

/// Reads the next record of a block's structure, and tells the visitor's `open`, `leaf` and `close` each name. A cell
/// is due at the last two. `open_names` has the elements above the node at hand.
template <class Visitor>
[[gnu::always_inline]] inline void read_structure(ByteReader& from, std::size_t names, std::vector<NameId>& open_names,
                                                  Visitor& visitor) {
  ByteReader structure = from;  // in registers
  do {
    const std::uint64_t item = structure.varint();
    if (item > 2 * names) ByteReader::refuse("a node has no name");
    const auto name = static_cast<NameId>((item - 1) / 2);
    if (item % 2 == 1) {
      visitor.leaf(name);
    } else if (item != structure_item::close) {
      if (open_names.size() > kDeepestNesting) ByteReader::refuse("a record nests too deeply");
      visitor.open(name);
      open_names.push_back(name);
    } else {
      if (open_names.empty()) ByteReader::refuse("a record ends before it starts");
      visitor.close(open_names.back());
      open_names.pop_back();
    }
  } while (!open_names.empty());
  from = structure;
}

}  // namespace statsreduce
