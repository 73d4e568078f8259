#include "sketch/build/time_gap_finder.hpp"

#include "base/usual_times.hpp"
#include "xml/decode.hpp"

namespace statsreduce {
namespace {

std::optional<Instant> time_in(std::string_view raw, const Path& field, std::string& scratch) {
  if (const std::optional<std::int64_t> microseconds = usual_timestamp(raw); microseconds >= 0) {
    constexpr std::uint64_t attoseconds_each = 1'000'000'000'000;
    return Instant{*microseconds / kMicrosecondsPerSecond,
                   static_cast<std::uint64_t>(*microseconds % kMicrosecondsPerSecond) * attoseconds_each};
  }
  if (const std::optional<std::int32_t> days = usual_date(raw)) return Instant{*days * kSecondsPerDay};
  const std::string_view text =
      trim(decode(raw, field.is_attribute() ? Quoting::attribute : Quoting::content, scratch));
  if (parse_value(text).kind != ValueKind::date) return std::nullopt;
  return place_in_time(text);
}

}  // namespace

void TimeGapFinder::add_field(Path& field) {
  if (attached(field).time_field != 0 || fields_.size() > kMostFields) return;
  auto known = std::ranges::find(fields_, field.hash);  // the scanner may have forgotten the path since
  if (known == fields_.end()) known = fields_.insert(known, field.hash);
  attached(field).time_field = static_cast<std::uint32_t>(known - fields_.begin()) + 1;
  most_.resize(kMostFields * kMostFields, kNoGap);
  // An element has an attribute once, and may have any number of children.
  Path* const element = field.is_attribute() ? field.parent : &field;
  ++attached(*element).times;
  for (Path* above = element->parent; above != nullptr; above = above->parent) attached(*above).times += 2;
}

void TimeGapFinder::look(const RecordTokens& record) {
  candidates_.clear();
  for (const Token& token : record.tokens.subspan(1)) {
    Path* const field = token.transition->field;
    if (field != nullptr && attached(*field).time_field != 0) candidates_.push_back(&token);
  }
  if (candidates_.size() < 2) return;

  extents_.clear();
  std::size_t times = 0;
  for (const Token* token : candidates_) {
    Path& path = *token->transition->field;
    const std::optional<Instant> time = time_in(record.value_of(*token), path, scratch_);
    if (!time) continue;
    ++times;
    const std::uint32_t field = attached(path).time_field - 1;
    if (const auto known = std::ranges::find(extents_, field, &Extent::field); known != extents_.end()) {
      *known = {field, std::min(known->first, *time), std::max(known->last, *time)};
    } else {
      extents_.push_back({field, *time, *time});
    }
  }
  if (times < 2) return;
  for (const Extent& one : extents_) {
    for (const Extent& other : extents_) {
      const bool has_fraction = one.last.attoseconds > other.first.attoseconds;
      std::int64_t& most = most_[one.field * kMostFields + other.field];
      most = std::max(most, one.last.seconds - other.first.seconds + (has_fraction ? 1 : 0));
    }
  }
}

WithinRecords::TimeGaps TimeGapFinder::finish() const {
  if (fields_.size() > kMostFields) return {.is_known = false};
  WithinRecords::TimeGaps gaps{.fields = {fields_.begin(), fields_.end()}};
  for (std::size_t one = 0; one < fields_.size(); ++one) {
    for (std::size_t other = 0; other < fields_.size(); ++other) {
      const std::int64_t most = most_[one * kMostFields + other];
      if (most != kNoGap) gaps.most[{fields_[one], fields_[other]}] = static_cast<double>(most);
    }
  }
  return gaps;
}

}  // namespace statsreduce
