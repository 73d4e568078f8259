#include "extract/segments.hpp"

#include <algorithm>
#include <map>

namespace statsreduce {
namespace {

using Included = std::map<std::uint64_t, std::vector<Segment>>;

void add_with_included(Segment segment, Included& included, std::vector<Segment>& ordered) {
  const std::uint64_t next = segment.followed_by;
  ordered.push_back(std::move(segment));
  if (next == 0) return;
  for (Segment& inner : included.at(next)) add_with_included(std::move(inner), included, ordered);
}

}  // namespace

std::vector<Segment> in_document_order(std::vector<Segment> segments) {
  std::ranges::sort(segments, {}, &Segment::start);
  Included included;
  for (const Segment& segment : segments) {
    if (segment.followed_by != 0) included.try_emplace(segment.followed_by);
  }
  std::vector<Segment> outermost;
  for (Segment& segment : segments) {
    const auto inner = included.find(segment.input_hash);
    std::vector<Segment>& list = inner != included.end() ? inner->second : outermost;
    list.push_back(std::move(segment));
  }
  std::vector<Segment> ordered;
  for (Segment& segment : outermost) add_with_included(std::move(segment), included, ordered);
  return ordered;
}

}  // namespace statsreduce
