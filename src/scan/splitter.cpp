#include "scan/splitter.hpp"

#include <algorithm>
#include <bit>

namespace statsreduce {
namespace {

/// White space up to this long goes with the unit after it.
constexpr std::uint64_t kLongestIndentation = 256;

}  // namespace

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

void Splitter::split() {
  tape_ = scanner_.tape();
  if (!tape_.empty()) last_name_ = tape_.back().step->ops.back().path->name;
  while (cursor_.token < tape_.size()) {
    const Op& op = op_at(cursor_);
    if (op.kind == Op::open) {
      if (!split_rows() && !split_element(op)) return;
      continue;
    }
    const std::uint64_t markup = markup_offset(cursor_);
    emit_text(markup + op.begin);
    if (op.kind == Op::close) {
      sink_.on_container_end();
      containers_.pop_back();
    } else {
      sink_.on_leaf(tape_[cursor_.token].step->leaf_input, markup);
    }
    handed_over_ = markup + op.end;
    cursor_ = after(cursor_);
  }
}

inline std::uint64_t Splitter::rate_between(std::size_t first, std::size_t last) const {
  if (last - first >= TapeSum::kMostTokens) return kCertain;
  return tape_[first].step->sum.rate() + (tape_[last].sum - tape_[first].sum).rate();
}

/// Goes from seam to seam, with no look at the tokens between. Returns whether the cursor was at the start of a row.
bool Splitter::split_rows() {
  std::size_t first = cursor_.token;
  const Seam* before = &tape_[first].step->seam;
  const std::uint32_t depth = before->depth;
  if (depth < 2 || cursor_.op != before->close_op + 1U || searching_) return false;
  if (containers_.back().children < containers_.back().leading) return false;
  const std::size_t small = rule_.small;
  bool more = true;
  for (std::size_t from = first + 1; more && from < tape_.size(); from += 64) {
    TapeRow* row = rows_.data();
    for (std::uint64_t closing = scanner_.tokens_closing(depth, from); closing != 0; closing &= closing - 1) {
      const std::size_t last = from + static_cast<std::size_t>(std::countr_zero(closing));
      const Seam& seam = tape_[last].step->seam;
      const std::uint32_t bytes = tape_[last].end + seam.end - (tape_[first].end + before->end);
      if (!(more = seam.depth == depth && bytes <= small)) break;
      const std::uint32_t elements = (tape_[last].sum - tape_[first].sum).elements();
      *row++ = {static_cast<std::uint32_t>(first),
                static_cast<std::uint32_t>(last),
                tape_[first].end + before->next_begin,
                bytes,
                elements + before->next_elements - seam.next_elements,
                rate_between(first, last)};
      ++before->next->records;
      before->next->left_out = true;
      first = last, before = &seam;
    }
    if (row != rows_.data()) sink_.on_rows({rows_.data(), row});
  }
  if (first == cursor_.token) return false;
  cursor_ = {first, before->close_op + 1U};
  handed_over_ = markup_offset(cursor_) + before->end;
  return true;
}

Unit Splitter::unit_of(const TapeRow& row) const {
  const Token& first = tape_[row.first_token];
  const Seam& seam = first.step->seam;
  return {UnitKind::record,
          scanner_.window_offset() + row.begin,
          {scanner_.window().data() + first.end + seam.end, row.bytes},
          seam.next,
          row.elements,
          0,
          {row.first_token, seam.close_op + 1U},
          {row.last_token, tape_[row.last_token].step->seam.close_op},
          row.rate};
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
  if (searching_) return search_ = search, false;

  std::uint32_t leading_rank = 0;
  if (!containers_.empty()) {
    Container& parent = containers_.back();
    if (++parent.children <= parent.leading) {
      leading_rank = static_cast<std::uint32_t>(parent.children);
    } else {
      path.left_out = true;
    }
  }
  ++path.records;
  sink_.on_unit({UnitKind::record, offset, bytes(take_indentation(offset), end), &path, search.elements, leading_rank,
                 first, search.at, rate_between(first.token, search.at.token)});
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
    for (const std::vector<Op>& ops = tape[at.token].step->ops; at.op < ops.size(); ++at.op) {
      const Op& op = ops[at.op];
      if (op.kind == Op::open) {
        ++elements;
        if (op.path->named_record && !path.named_record) return Found::forced_container;
      } else if (op.kind == Op::close && op.path == &path) {
        return Found::end;
      } else if (op.kind == Op::leaf) {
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
  path.left_out |= !containers_.empty();
  ++path.containers;
  containers_.push_back(std::move(container));
  sink_.on_unit({UnitKind::container, offset, bytes(begin, end), &path, 1, 0, cursor_, last,
                 rate_between(cursor_.token, last.token)});
  handed_over_ = end;
  cursor_ = after(last);
}

inline std::uint64_t Splitter::take_indentation(std::uint64_t tag_offset) {
  if (containers_.empty()) return tag_offset;
  // Text that is in the step's own markup is white space.
  const Token& token = tape_[cursor_.token];
  const bool blank = cursor_.op > 0 || trim(scanner_.window().substr(token.begin, token.end - token.begin)).empty();
  if (!blank || tag_offset - handed_over_ > kLongestIndentation) emit_text(tag_offset);
  return handed_over_;
}

void Splitter::emit_text(std::uint64_t end) {
  if (end == handed_over_) return;
  sink_.on_unit(
      {UnitKind::text, handed_over_, bytes(handed_over_, end), containers_.back().path, 0, 0, cursor_, cursor_, 0});
  handed_over_ = end;
}

std::size_t Splitter::release() {
  const std::size_t tokens = std::exchange(cursor_.token, 0);
  search_.at.token -= searching_ ? tokens : 0;
  scanner_.release(tokens, containers_.empty() ? scanner_.position() : handed_over_);
  return tokens;
}

std::uint64_t Splitter::next_boundary() {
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
