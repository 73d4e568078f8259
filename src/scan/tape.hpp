#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scan/attachment.hpp"
#include "scan/tape_sum.hpp"

// XML alternates values with markup, and the markup repeats: after an order's `channel` comes `"><country name="`
// nearly every time. So each run of markup is parsed and checked once, and kept as a *transition* between two states.
// From then on, one wide compare stands for all its tags: their names, their nesting and their paths.
//
// The scanner's output is a *tape* of tokens. Each is one value, and the transition after it:
//
//   <order id="7"><qty>2</qty></order><order id="8">
//
//   value   markup                     the transition's ops
//   (none)  <order id="                open order, attribute @id
//   7       "><qty>                    content order, open qty, content qty
//   2       </qty></order><order id="  close qty, close order | open order, attribute @id
//
// The bar marks a sibling boundary. From one boundary to the next is a whole record, found with no look at the tokens
// between them.

namespace statsreduce {

/// Of pairs of names that stand next to each other in one path.
constexpr std::size_t kMostSuccessions = 1024;

/// A label path within one document, such as /orders/order/@id.
struct Path {
  Path* parent = nullptr;        ///< Null for the document itself.
  std::string name;              ///< `@name` for an attribute.
  std::uint64_t hash = 0;        ///< Of the whole path.
  std::uint64_t local_hash = 0;  ///< Of the name without `@` and prefix.
  std::uint32_t depth = 0;
  bool named_record = false;
  Attachment<32> attachment;
  std::uint32_t successions = 0;  ///< Among its children, so far.

  // Counted by the splitter.
  std::uint64_t records = 0;
  std::uint64_t containers = 0;
  bool beyond_context = false;  ///< Some instance is a container's child, and not in its context.

  bool in_use = false;

  [[nodiscard]] bool is_attribute() const { return name.starts_with('@'); }
  /// From the root down to its own.
  [[nodiscard]] std::vector<std::string_view> names() const;

  /// Its children come in too many orders to learn. Transitions end with each child, and states forget which it was.
  [[nodiscard]] bool is_loose() const { return successions > kMostSuccessions; }
};

/// One thing that a transition's markup does. `begin` and `end` are offsets within the markup.
struct Op {
  enum Kind : std::uint8_t {
    open,       ///< A start tag begins at `begin`.
    attribute,  ///< Its value is the next token's.
    content,    ///< The start tag ends at `end`.
    close,      ///< The end tag spans `begin` to `end`. For an empty tag both are its end.
    include,    ///< An XInclude that names another input spans `begin` to `end`.
  };
  Kind kind = open;
  std::uint16_t depth = 0;  ///< Of `path`.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Path* path = nullptr;
  /// For `open` and `include`, the sibling before; for `close`, the last child. In a loose element it may have no name.
  Path* previous = nullptr;

  /// Whose child `previous` is.
  [[nodiscard]] Path& among() const { return kind == close ? *path : *path->parent; }
};

struct Transition;

/// What ends a value.
constexpr std::array<std::uint8_t, 3> kDelimiters{'<', '"', '\''};

/// Where the scanner is at the start of a value.
struct State {
  Transition* first = nullptr;  ///< The likeliest transition out of here.
  std::uint8_t delimiter = 0;   ///< Its place in `kDelimiters`.
  Path* element = nullptr;
  /// In a tag, the attribute. In content, the last child or, before any, the key attribute that ended the start tag.
  Path* last = nullptr;
  State* before = nullptr;  ///< In a tag, the state of the attribute before.
  std::uint64_t hash = 0;
  std::uint64_t hits = 0;  ///< Of its transitions, when they were last put in order.
  std::uint32_t listed = 0;
  bool in_use = false;

  [[nodiscard]] bool in_tag() const { return delimiter != 0; }
  [[nodiscard]] Path* last_child() const { return last != nullptr && !last->is_attribute() ? last : nullptr; }
};

/// Where one element ends and its next sibling starts, within one transition. Offsets are within the markup.
struct SiblingBoundary {
  Path* next = nullptr;
  std::uint16_t depth = 0;  ///< Of both; 0 if the transition has no boundary.
  std::uint8_t close_op = 0;
  std::uint8_t end = 0;
  std::uint8_t next_begin = 0;
  std::uint8_t next_elements = 0;  ///< The transition's start tags from the boundary on.
};

/// A run of markup between two values. It ends with a tag or with an attribute's opening quote.
struct alignas(64) Transition {
  static constexpr std::size_t kWidth = 64;

  /// Stands for an empty list of transitions. It matches no text, which spares the hot loop a test.
  static Transition none;

  // The first two cache lines are all that the hot loop reads.
  std::array<std::uint8_t, kWidth> markup{};
  std::uint64_t mask = 0;         ///< One bit for each byte of the markup; 0 if the transition is never predicted.
  Transition* sibling = nullptr;  ///< The next to try.
  Transition* then = &none;       ///< A copy of `next->first`, which may lag.
  std::uint64_t hits = 0;
  State* next = nullptr;
  TapeSum sum;  ///< Its start tags, and the score that the observer gave it.
  std::uint32_t length = 0;
  /// The least depth that it closes down to; 0 if it can force a container.
  std::int16_t lowest = INT16_MAX;
  std::uint8_t next_delimiter = 0;
  Attachment<48> attachment;  ///< Its first word is still in those two lines.

  SiblingBoundary boundary;
  State* from = nullptr;
  Path* key = nullptr;    ///< The attribute that names the value, as `k` does in `<tag k="a" v="b"/>`.
  Path* field = nullptr;  ///< The attribute or the leaf that the value before the markup belongs to.
  std::vector<Op> ops;
  std::uint64_t included_input = 0;  ///< What its `Op::include` names.
  std::uint64_t hits_reported = 0;
  bool in_use = false;

  /// How often it was taken since the last call.
  std::uint64_t take_new_hits() { return hits - std::exchange(hits_reported, hits); }
};

/// A value and the markup after it. Offsets are within the scanner's buffer.
struct Token {
  Transition* transition;
  std::uint32_t begin;
  std::uint32_t end;
  TapeSum sum;  ///< Of the values and transitions up to and with this one.
};

/// An op on a tape of tokens.
struct TapePosition {
  std::size_t token = 0;
  std::size_t op = 0;
};

}  // namespace statsreduce
