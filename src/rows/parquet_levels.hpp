#pragma once

#include <cstdint>

#include "rows/byte_buffer.hpp"

namespace statsreduce {

/// The shape of a page's rows, without their values. Each value, null and empty list is an *entry*. Its *definition
/// level* says how much of the column's path in the schema is there, and its *repetition level* whether it goes on with
/// the list of the entry before it:
///
///   rows        [a, null]   []   [b]          a   null
///   repetition   0  1       0     0
///   definition   3  2       1     3           1   0
class Levels {
 public:
  void add_scalar(bool has_value) { definition_.append_byte(has_value ? 1 : 0); }
  void add_list_item(bool is_first, bool has_value) {
    repetition_.append_byte(is_first ? 0 : 1);
    definition_.append_byte(has_value ? kItem : kNullItem);
  }
  /// Nulls, or empty lists.
  void add_empty_rows(bool is_list, std::size_t count) {
    if (is_list) repetition_.append_repeated(0, count);
    definition_.append_repeated(is_list ? kEmptyList : 0, count);
  }

  [[nodiscard]] std::size_t entries() const { return definition_.size(); }
  [[nodiscard]] std::size_t memory() const { return definition_.capacity() + repetition_.capacity(); }

  /// Writes the start of a data page, and forgets its entries.
  void move_to(ByteBuffer& page);

 private:
  static constexpr char kEmptyList = 1;
  static constexpr char kNullItem = 2;
  static constexpr char kItem = 3;

  ByteBuffer repetition_, definition_;
};

}  // namespace statsreduce
