#include "sketch/build/after_key_finder.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "xml/decode.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostSpellings = 1 << 16;

}  // namespace

AfterKeyFinder::AfterKey* AfterKeyFinder::find(const Path& parent, std::string_view raw) {
  if (by_spelling_.size() == kMostSpellings) by_spelling_ = {};
  const auto [known, is_new] = by_spelling_.add(hash_text(raw, parent.hash) | 1);
  if (!is_new) return known;
  const std::string_view text = trim(decode(raw, Quoting::content, scratch_));
  const bool has_room = found_.size() <= WithinRecords::kMostParents;
  if (text.empty() || text.size() > kLongestFewValue || !has_room) return nullptr;
  auto& by_text = found_[parent.hash].by_text;
  if (by_text.size() <= WithinRecords::Keys::kMost) known = &by_text[std::string(text)];
  return known;
}

void AfterKeyFinder::add_value(AfterKey& after, std::string_view raw) {
  if (const std::optional<double> number = usual_number(raw)) return after.numbers.add(*number);
  const ParsedValue parsed = parse_value(trim(is_short_and_plain(raw) ? raw : decode(raw, Quoting::content, scratch_)));
  if (parsed.kind == ValueKind::number) {
    after.numbers.add(parsed.number);
  } else if (parsed.kind != ValueKind::blank && parsed.kind != ValueKind::missing) {
    after.has_others = true;
  }
}

void AfterKeyFinder::look(const RecordTokens& record) {
  AfterKey* just_ended = nullptr;  // a key, whose next sibling has not yet begun
  AfterKey* inside = nullptr;      // the key before the innermost element
  for (const Token& token : record.tokens) {
    for (const Op& op : record.ops_of(token)) {
      if (op.kind == Op::open) {
        if (inside != nullptr) inside->has_others = true;
        inside = std::exchange(just_ended, nullptr);
        if (inside != nullptr && !inside->paths.contains(op.path->hash)) inside->add_path(op.path->hash);
        open_elements_.push_back(++elements_);
      }
      if (op.kind != Op::close) continue;
      open_elements_.pop_back();
      const bool has_value = &op == token.transition->ops.data() && op.path == token.transition->field;
      if (inside != nullptr && has_value) add_value(*inside, record.value_of(token));
      inside = just_ended = nullptr;
      if (!has_value || open_elements_.empty() || op.path->name != WithinRecords::kKeyName) continue;
      just_ended = find(*op.path->parent, record.value_of(token));
      if (just_ended == nullptr) continue;
      just_ended->repeats |= std::exchange(just_ended->last_parent, open_elements_.back()) == open_elements_.back();
    }
  }
}

}  // namespace statsreduce
