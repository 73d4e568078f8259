#pragma once

#include <array>
#include <vector>

#include "sketch/build/attachments.hpp"
#include "sketch/build/record_tokens.hpp"
#include "sketch/model/within_records.hpp"

namespace statsreduce {

/// Finds how far apart the times of one record can be, for each two fields.
class TimeGapFinder {
 public:
  /// Before any record that has a time there is looked at.
  void add_field(Path& field);

  /// Whether a record of that path can have two times. Only those need a look.
  [[nodiscard]] bool needs_look(Path& record) const {
    return attached(record).times > 1 && fields_.size() <= kMostFields;
  }
  void look(const RecordTokens& record);

  [[nodiscard]] WithinRecords::TimeGaps finish() const;

 private:
  static constexpr std::size_t kMostFields = WithinRecords::TimeGaps::kMostFields;
  static constexpr std::int64_t kNoGap = INT64_MIN;

  /// One field's times in the record at hand.
  struct Extent {
    std::uint32_t field = 0;
    Instant first, last;
  };

  std::vector<std::uint64_t> fields_;  ///< Their hashes.
  std::vector<std::int64_t> most_;     ///< By both their places.
  std::vector<const Token*> candidates_;
  std::vector<Extent> extents_;
  std::string scratch_;
};

}  // namespace statsreduce
