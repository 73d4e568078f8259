#pragma once

#include "base/word_table.hpp"
#include "sketch/model/sample_table.hpp"

namespace statsreduce {

/// Turns condensed rows into columns. The outline's lists of values give back the texts that the level of facts has
/// hashed; any other hash becomes a length. Several threads may use it.
class ColumnMaker {
 public:
  ColumnMaker(const KeyTable& names_of_rows, const Outline& outline, Spare spare);

  [[nodiscard]] const std::shared_ptr<Vocabulary>& vocabulary() const { return vocabulary_; }
  [[nodiscard]] Columns make(Level level, std::string_view rows) const;

 private:
  char* put_cell(Level level, ColumnId column, const Cell& cell, char* out) const;

  Spare spare_;
  std::shared_ptr<Vocabulary> vocabulary_ = std::make_shared<Vocabulary>();
  /// By a name's number in rows, which depends on what each thread met first.
  std::vector<NameId> sorted_names_;
  std::vector<WordTable<std::uint32_t>> codes_{kColumnIds};  ///< By column and `value_word`.
  std::vector<bool> has_numbers_ =
      std::vector<bool>(kColumnIds);  ///< Some field of it has many, and only those or dates.
};

}  // namespace statsreduce
