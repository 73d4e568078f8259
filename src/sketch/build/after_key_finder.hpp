#pragma once

#include <vector>

#include "base/word_table.hpp"
#include "sketch/build/record_tokens.hpp"
#include "sketch/model/within_records.hpp"

namespace statsreduce {

/// Notes what stands after each `<key>`, as the values of a plist do.
class AfterKeyFinder {
 public:
  void prepare(const Transition& transition) {
    has_keys_ = has_keys_ || (transition.field != nullptr && transition.field->name == WithinRecords::kKeyName);
  }

  /// Few collections do.
  [[nodiscard]] bool needs_look() const { return has_keys_; }
  void look(const RecordTokens& record);

  /// They may be past the limits, until they are merged.
  std::map<std::uint64_t, WithinRecords::Keys> finish() { return std::move(found_); }

 private:
  using AfterKey = WithinRecords::AfterKey;

  /// Null if there are too many.
  AfterKey* find(const Path& parent, std::string_view raw);
  void add_value(AfterKey& after, std::string_view raw);

  bool has_keys_ = false;
  std::map<std::uint64_t, WithinRecords::Keys> found_;
  WordTable<AfterKey*> by_spelling_;
  std::vector<std::uint64_t> open_elements_;  ///< Each by its number among all that were looked at.
  std::uint64_t elements_ = 0;
  std::string scratch_;
};

}  // namespace statsreduce
