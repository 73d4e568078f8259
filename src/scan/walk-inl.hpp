// The scanner's hot loop.
#if defined(STATSREDUCE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STATSREDUCE_WALK_INL
#undef STATSREDUCE_WALK_INL
#else
#define STATSREDUCE_WALK_INL
#endif

#include "scan/tokenizer.hpp"
#include "scan/value_ends-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

HWY_INLINE bool matches(const Transition& transition, const std::uint8_t* text) {
  const Wide d;
  std::uint64_t different = 0;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < Transition::kWidth; i += hn::Lanes(d)) {
    different |= bits_of(d, hn::Ne(hn::LoadU(d, text + i), hn::Load(d, transition.markup.data() + i))) << i;
  }
  return (different & transition.mask) == 0;
}

/// Moves along a list to the transition that matches. False if there is none.
HWY_INLINE bool find_match(Transition*& transition, const std::uint8_t* text) {
  while (HWY_UNLIKELY(!matches(*transition, text))) {
    if ((transition = transition->sibling) == nullptr) return false;
  }
  return true;
}

/// Where the walk is, in few enough words to stay in registers.
struct Cursor {
  const std::uint8_t* bytes;
  std::size_t at;
  Transition* transition;  ///< The last that was taken.
  Token* next;
  std::int16_t* lowest;
  TapeSum sum;

  /// Adds a token for the value up to `end`, and gives that value. `complete` must follow.
  HWY_INLINE std::string_view take(Transition& taken, std::size_t end) {
    const std::string_view value(reinterpret_cast<const char*>(bytes) + at, end - at);
    ++taken.hits;
    *lowest++ = taken.lowest;
    next->transition = transition = &taken;
    next->begin = static_cast<std::uint32_t>(at);
    next->end = static_cast<std::uint32_t>(end);
    at = end + taken.length;
    return value;
  }

  /// The same value again, which spares registers on the way to a rare call.
  [[nodiscard]] HWY_INLINE std::string_view value() const {
    return {reinterpret_cast<const char*>(bytes) + next->begin, next->end - next->begin};
  }

  /// `score` is that of the token's value.
  HWY_INLINE void complete(Score score) {
    sum += transition->sum;
    sum += {0, score};
    next->sum = sum;
    ++next;
  }
};

/// For each value: a look at a bitmap to find its end, and one compare to confirm the markup after it. Both `quick` and
/// `slow` give the score of the value that a cursor has just taken. The first is inlined in the hot loop.
class Walk {
 public:
  explicit Walk(Tokenizer& tokenizer)
      : bytes_(reinterpret_cast<const std::uint8_t*>(tokenizer.text.data())), tokenizer_(tokenizer) {}

  template <class Quick, class Slow>
  HWY_INLINE void run(Quick quick, Slow slow) {
    if (tokenizer_.at >= tokenizer_.text.size()) return;
    Token* const next = tokenizer_.first() + tokenizer_.count;
    Cursor cursor{bytes_, tokenizer_.at, &tokenizer_.entry(), next, nullptr, next[-1].sum};
    for (start_stretch(cursor);;) {
      take_predicted(cursor, quick);
      if (!take_unpredicted(cursor)) break;
      cursor.complete(slow(cursor));
      if (cursor.at > ends_.end() || ends_.has_apostrophes() != tokenizer_.has_apostrophes()) start_stretch(cursor);
    }
    tokenizer_.at = static_cast<std::uint32_t>(cursor.at);
    tokenizer_.state = cursor.transition->next;
    tokenizer_.count = static_cast<std::size_t>(cursor.next - tokenizer_.first());
  }

 private:
  /// The hot loop. It takes tokens while they are in the stretch and their transitions are listed.
  template <class Quick>
  HWY_NOINLINE void take_predicted(Cursor& stored, Quick quick) const {
    for (Cursor cursor = stored;;) {
      std::size_t end = cursor.at;
      Transition* transition = cursor.transition->then;
      if (HWY_UNLIKELY(!ends_.find(cursor.bytes, end, cursor.transition->next_delimiter) ||
                       !find_match(transition, cursor.bytes + end))) {
        stored = cursor;
        return;
      }
      fetch_ahead(cursor.bytes + end);
      const std::string_view value = cursor.take(*transition, end);
      cursor.complete(quick(cursor, value));
    }
  }

  void start_stretch(Cursor& cursor) {
    // With a margin, the hot loop need not test that its transition fits the text.
    const std::size_t margin = tokenizer_.ends_with_element ? 0 : std::min(Transition::kWidth, tokenizer_.text.size());
    ends_.map_from(bytes_, tokenizer_.text.size() - margin, cursor.at, tokenizer_.has_apostrophes());
    tokenizer_.count = static_cast<std::size_t>(cursor.next - tokenizer_.first());
    tokenizer_.make_room(ValueEnds::kStretch / 2);
    cursor.next = tokenizer_.first() + tokenizer_.count;
    cursor.lowest = tokenizer_.lowest.data() + tokenizer_.count;
  }

  /// At or past the text's size if the value does not end.
  [[nodiscard]] std::size_t find_end(std::size_t begin, std::size_t delimiter) const {
    std::size_t at = begin;
    if (ends_.find(bytes_, at, delimiter)) return at;
    const std::size_t size = tokenizer_.text.size();
    for (at = std::max(begin, ends_.end()); at < size; at = at / 64 * 64 + 64) {
      fetch_ahead(bytes_ + at);
      const std::uint64_t quotes = delimiter != 0 ? find_bytes(bytes_ + at, kDelimiters[delimiter]) : 0;
      if (const std::uint64_t ends = find_bytes(bytes_ + at, '<') | quotes; ends != 0)
        return at + static_cast<std::size_t>(std::countr_zero(ends));
    }
    return size;
  }

  /// Takes a token that leaves the stretch, holds CDATA or a comment, or has a transition that is not listed.
  bool take_unpredicted(Cursor& cursor) {
    const std::size_t size = tokenizer_.text.size();
    State& from = *cursor.transition->next;
    if (cursor.at >= size) return false;
    auto end = static_cast<std::uint32_t>(find_end(cursor.at, from.delimiter));
    if (end >= size || (tokenizer_.is_outside(from) && !tokenizer_.may_open_root)) return false;
    Transition* transition = from.first != nullptr ? from.first : &Transition::none;
    const std::uint32_t first_end = end;
    if (!from.in_tag() && !tokenizer_.skip_opaque(end)) return false;
    const bool tried =
        std::exchange(cursor.transition->then, transition) == transition && end == first_end && end < ends_.end();
    const bool listed = !tried && find_match(transition, bytes_ + end) && end + transition->length <= size;
    if (!listed && (transition = tokenizer_.resolve(from, end)) == nullptr) return false;
    cursor.take(*transition, end);
    return true;
  }

  const std::uint8_t* bytes_;
  ValueEnds ends_;
  Tokenizer& tokenizer_;
};

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
