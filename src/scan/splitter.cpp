#include "scan/splitter.hpp"

#include <algorithm>
#include <bit>

#include "base/invariant.hpp"

namespace statsreduce {
namespace {

/// White space up to this long goes with the unit after it.
constexpr std::uint64_t kLongestIndentation = 256;

}  // namespace

void UnitSink::on_small_records(std::span<const SmallRecord> records, const Splitter& splitter) {
  for (const SmallRecord& record : records) on_unit(splitter.unit_of(record));
}

void Splitter::start(std::uint64_t offset, std::vector<Container> containers, std::string_view previous,
                     std::string_view head) {
  containers_ = std::move(containers);
  last_name_ = previous;
  cursor_ = {};
  handed_over_ = offset;
  searching_ = false;
  head_ = head.size() > rule_.small ? head : "";
  repeating_.reset();
}

void Splitter::split(UnitSink& sink) {
  sink_ = &sink;
  tape_ = scanner_.tape();
  if (!tape_.empty()) last_name_ = tape_.back().transition->ops.back().path->name;
  while (cursor_.token < tape_.size()) {
    const Op& op = op_at(cursor_);
    if (op.kind == Op::open) {
      if (!split_small_records() && !split_element(op)) return;
      continue;
    }
    const std::uint64_t markup = markup_offset(cursor_);
    emit_text(markup + op.begin);
    if (op.kind == Op::close) {
      sink.on_container_end();
      containers_.pop_back();
    } else {
      invariant(op.kind == Op::include && !containers_.empty(), "between units stand only end tags and includes");
      const std::uint64_t input = tape_[cursor_.token].transition->included_input;
      include_tags_.push_back({input, markup, containers_});
      sink.on_inclusion(input, markup);
    }
    handed_over_ = markup + op.end;
    cursor_ = after(cursor_);
  }
}

inline std::uint64_t Splitter::score_between(std::size_t first, std::size_t last) const {
  if (last - first >= TapeSum::kMostTokens) return kFullScore;
  return tape_[first].transition->sum.score() + (tape_[last].sum - tape_[first].sum).score();
}

/// Goes from boundary to boundary, with no look at the tokens between. Returns whether the cursor was at the start of a
/// record.
bool Splitter::split_small_records() {
  std::size_t first = cursor_.token;
  const SiblingBoundary* before = &tape_[first].transition->boundary;
  const std::uint32_t depth = before->depth;
  if (depth < 2 || cursor_.op != before->close_op + 1U || searching_) return false;
  if (containers_.back().children < containers_.back().leading) return false;
  const std::size_t small = rule_.small;
  bool more = true;
  for (std::size_t from = first + 1; more && from < tape_.size(); from += 64) {
    SmallRecord* record = small_records_.data();
    for (std::uint64_t closing = scanner_.tokens_closing(depth, from); closing != 0; closing &= closing - 1) {
      const std::size_t last = from + static_cast<std::size_t>(std::countr_zero(closing));
      const SiblingBoundary& boundary = tape_[last].transition->boundary;
      const std::uint32_t bytes = tape_[last].end + boundary.end - (tape_[first].end + before->end);
      more = boundary.depth == depth && bytes <= small;
      if (!more) break;
      const std::uint32_t elements = (tape_[last].sum - tape_[first].sum).elements();
      *record++ = {static_cast<std::uint32_t>(first),
                   static_cast<std::uint32_t>(last),
                   tape_[first].end + before->next_begin,
                   bytes,
                   elements + before->next_elements - boundary.next_elements,
                   score_between(first, last)};
      ++before->next->records;
      before->next->beyond_context = true;
      first = last;
      before = &boundary;
    }
    if (record != small_records_.data()) emit(std::span<const SmallRecord>(small_records_.data(), record));
  }
  if (first == cursor_.token) return false;
  cursor_ = {first, before->close_op + 1U};
  handed_over_ = markup_offset(cursor_) + before->end;
  return true;
}

Unit Splitter::unit_of(const SmallRecord& record) const {
  const Token& first = tape_[record.first_token];
  const SiblingBoundary& boundary = first.transition->boundary;
  return {UnitKind::record,
          scanner_.window_offset() + record.begin,
          {scanner_.window().data() + first.end + boundary.end, record.bytes},
          boundary.next,
          record.elements,
          0,
          record.first(tape_),
          record.last(tape_),
          record.score};
}

bool Splitter::split_element(const Op& open) {
  Path& path = *open.path;
  const std::uint64_t offset = markup_offset(cursor_) + open.begin;
  const TapePosition first{cursor_.token, cursor_.op};
  Search search = searching_ ? search_ : Search{first, 0};
  const Found found = find_end(path, search);
  const std::uint64_t end = found == Found::end ? markup_offset(search.at) + op_at(search.at).end : scanner_.position();
  if (found == Found::forced_container ||
      (end - offset > rule_.small && search.elements > 1 && !fits(path, end - offset))) {
    searching_ = false;
    emit_container(path, offset);
    return true;
  }
  searching_ = found == Found::nothing_yet;
  if (searching_) {
    search_ = search;
    return false;
  }

  std::uint32_t leading_rank = 0;
  if (!containers_.empty()) {
    Container& parent = containers_.back();
    if (++parent.children <= parent.leading) {
      leading_rank = static_cast<std::uint32_t>(parent.children);
    } else {
      path.beyond_context = true;
    }
  }
  ++path.records;
  emit({UnitKind::record, offset, bytes(take_indentation(offset), end), &path, search.elements, leading_rank, first,
        search.at, score_between(first.token, search.at.token)});
  handed_over_ = end;
  cursor_ = after(search.at);
  return true;
}

[[gnu::always_inline]] inline Splitter::Found Splitter::find_end(const Path& path, Search& search) const {
  auto& [at, elements] = search;
  const std::span<const Token> tape = tape_;
  for (;; at = {at.token + 1, 0}) {
    if (at.token != cursor_.token) {
      // Most tokens lie wholly inside the record, and their ops need no look.
      std::size_t next = at.token;
      std::uint64_t closing = 0;
      while (next < tape.size() && (closing = scanner_.tokens_closing(path.depth, next)) == 0) next += 64;
      next = closing == 0 ? tape.size() : next + static_cast<std::size_t>(std::countr_zero(closing));
      elements += (tape[next - 1].sum - tape[at.token - 1].sum).elements();
      if ((at.token = next) == tape.size()) return Found::nothing_yet;
    }
    for (const std::vector<Op>& ops = tape[at.token].transition->ops; at.op < ops.size(); ++at.op) {
      const Op& op = ops[at.op];
      if (op.kind == Op::open) {
        ++elements;
        if (op.path->named_record && !path.named_record) return Found::forced_container;
      } else if (op.kind == Op::close && op.path == &path) {
        return Found::end;
      } else if (op.kind == Op::include) {
        return Found::forced_container;
      }
    }
  }
}

bool Splitter::fits(const Path& path, std::uint64_t bytes) {
  if (bytes > rule_.largest(path.name, path.depth)) return false;
  if (rule_.is_wide(path.name, path.depth)) return true;
  if (!repeating_) repeating_ = repeating_names(head_);
  return repeating_->contains(path.name);
}

void Splitter::emit_container(Path& path, std::uint64_t offset) {
  TapePosition last = cursor_;
  while (op_at(last).kind != Op::content) last = after(last);
  const std::uint64_t end = markup_offset(last) + op_at(last).end;
  const std::string_view ahead = scanner_.peek(offset, end - offset + rule_.leading);
  const LeadingRun run = leading_run(ahead, rule_);
  Container container{&path, offset, std::string(ahead.substr(0, run.bytes)), run.children, 0};
  const std::uint64_t begin = take_indentation(offset);
  path.beyond_context |= !containers_.empty();
  ++path.containers;
  containers_.push_back(std::move(container));
  emit({UnitKind::container, offset, bytes(begin, end), &path, 1, 0, cursor_, last,
        score_between(cursor_.token, last.token)});
  handed_over_ = end;
  cursor_ = after(last);
}

inline std::uint64_t Splitter::take_indentation(std::uint64_t tag_offset) {
  if (containers_.empty()) return tag_offset;
  // Text that is in the transition's own markup is white space.
  const Token& token = tape_[cursor_.token];
  const bool blank = cursor_.op > 0 || trim(scanner_.window().substr(token.begin, token.end - token.begin)).empty();
  if (!blank || tag_offset - handed_over_ > kLongestIndentation) emit_text(tag_offset);
  return handed_over_;
}

void Splitter::emit_text(std::uint64_t end) {
  if (end == handed_over_) return;
  emit({UnitKind::text, handed_over_, bytes(handed_over_, end), containers_.back().path, 0, 0, cursor_, cursor_, 0});
  handed_over_ = end;
}

void Splitter::emit(const Unit& unit) {
  largest_unit_ = std::max<std::uint64_t>(largest_unit_, unit.bytes.size());
  most_elements_ = std::max<std::uint64_t>(most_elements_, unit.elements);
  sink_->on_unit(unit);
}

void Splitter::emit(std::span<const SmallRecord> records) {
  std::uint32_t bytes = 0;
  std::uint32_t elements = 0;
  for (const SmallRecord& record : records) {
    bytes = std::max(bytes, record.bytes);
    elements = std::max(elements, record.elements);
  }
  largest_unit_ = std::max<std::uint64_t>(largest_unit_, bytes);
  most_elements_ = std::max<std::uint64_t>(most_elements_, elements);
  sink_->on_small_records(records, *this);
}

void Splitter::release() {
  const std::size_t tokens = std::exchange(cursor_.token, 0);
  search_.at.token -= searching_ ? tokens : 0;
  scanner_.release(tokens, containers_.empty() ? scanner_.position() : handed_over_);
}

std::uint64_t Splitter::next_element_end() {
  if (containers_.empty()) return UINT64_MAX;
  const std::string_view ahead = scanner_.peek(handed_over_, scanner_.position() - handed_over_ + rule_.small);
  const Markup tag = next_tag(ahead, 0);
  const std::size_t end = tag.kind == Markup::end_tag ? tag.end : element_end(ahead, tag);
  return end == kNowhere || handed_over_ + end <= scanner_.position() ? UINT64_MAX : handed_over_ + end;
}

std::optional<Cut> Splitter::as_cut() const {
  const bool after_child = scanner_.state().last_child() != nullptr;
  if (searching_ || containers_.empty() || !after_child || !scanner_.reads_directly()) return std::nullopt;
  Cut cut{scanner_.position(), {}, last_name_};
  for (const Container& container : containers_) {
    if (container.children < container.leading) return std::nullopt;
    cut.ancestors.push_back(container.offset);
  }
  return cut;
}

}  // namespace statsreduce
