#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "scan/tape_sum.hpp"

// XML alternates values with markup, and the markup repeats: after an order's `channel` comes `"><country name="`
// nearly every time. So each run of markup is parsed and checked once, and kept as a step between two states. From
// then on, one wide compare stands for all its tags: their names, their nesting and their places in the path summary.

namespace statsreduce {

// The sketch hangs these on paths and steps, so that the hot loop finds them without a look-up.
struct Feature;
struct FieldCounter;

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
  std::uint8_t role = 0;  ///< For a pass that works on the tape itself.
  Feature* feature = nullptr;
  std::uint32_t successions = 0;  ///< Among its children, so far.

  // Counted by the splitter.
  std::uint64_t records = 0;
  std::uint64_t containers = 0;
  bool left_out = false;  ///< Some instance is a container's child, and not in its context.

  bool in_use = false;

  [[nodiscard]] bool is_attribute() const { return name.starts_with('@'); }
  /// From the root down to its own.
  [[nodiscard]] std::vector<std::string_view> names() const;

  /// Its children come in too many orders to learn. Steps end with each child, and states forget which it was.
  [[nodiscard]] bool is_loose() const { return successions > kMostSuccessions; }
};

/// One thing that a step's markup does. `begin` and `end` are offsets within the markup.
struct Op {
  enum Kind : std::uint8_t {
    open,       ///< A start tag begins at `begin`.
    attribute,  ///< Its value is the next token's.
    content,    ///< The start tag ends at `end`.
    close,      ///< The end tag spans `begin` to `end`. For an empty tag both are its end.
    leaf,       ///< A distinguished leaf spans `begin` to `end`.
  };
  Kind kind = open;
  std::uint16_t depth = 0;  ///< Of `path`.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Path* path = nullptr;
  /// For `open` and `leaf`, the sibling before; for `close`, the last child. In a loose element it may have no name.
  Path* previous = nullptr;

  /// Whose child `previous` is.
  [[nodiscard]] Path& among() const { return kind == close ? *path : *path->parent; }
};

struct Step;

/// What ends a value.
constexpr std::array<std::uint8_t, 3> kDelimiters{'<', '"', '\''};

/// Where the scanner is at the start of a value.
struct State {
  Step* first = nullptr;       ///< The likeliest step out of here.
  std::uint8_t delimiter = 0;  ///< Its place in `kDelimiters`.
  Path* element = nullptr;
  /// In a tag, the attribute. In content, the last child or, before any, the key attribute that ended the start tag.
  Path* last = nullptr;
  State* before = nullptr;  ///< In a tag, the state of the attribute before.
  std::uint64_t hash = 0;
  std::uint64_t hits = 0;  ///< Of its steps, when they were last put in order.
  std::uint32_t listed = 0;
  bool in_use = false;

  [[nodiscard]] bool in_tag() const { return delimiter != 0; }
  [[nodiscard]] Path* last_child() const { return last != nullptr && !last->is_attribute() ? last : nullptr; }
};

/// Where one element ends and its next sibling starts, within one step. Offsets are within the markup.
struct Seam {
  Path* next = nullptr;
  std::uint16_t depth = 0;  ///< Of both; 0 if the step has no seam.
  std::uint8_t close_op = 0;
  std::uint8_t end = 0;
  std::uint8_t next_begin = 0;
  std::uint8_t next_elements = 0;  ///< The step's start tags from the seam on.
};

/// A run of markup between two values. It ends with a tag or with an attribute's opening quote.
struct alignas(64) Step {
  static constexpr std::size_t kWidth = 64;

  /// Stands for an empty list of steps. It matches no text, which spares the hot loop a test.
  static Step none;

  // The first two cache lines are all that the hot loop reads.
  std::array<std::uint8_t, kWidth> markup{};
  std::uint64_t mask = 0;   ///< One bit for each byte of the markup; 0 if the step is never predicted.
  Step* sibling = nullptr;  ///< The next to try.
  Step* then = &none;       ///< A copy of `next->first`, which may lag.
  std::uint64_t hits = 0;
  FieldCounter* counter = nullptr;  ///< The sketch's counter for `field`.
  State* next = nullptr;
  TapeSum sum;  ///< Its start tags, and the rates of its paths.
  std::uint32_t length = 0;
  /// The least depth that it closes down to; 0 if it can force a container.
  std::int16_t lowest = INT16_MAX;
  std::uint8_t next_delimiter = 0;
  std::uint8_t lane = 0;  ///< For the sketch's bound on each field's rate.

  Seam seam;
  State* from = nullptr;
  Path* key = nullptr;    ///< The attribute that names the value, as `k` does in `<tag k="a" v="b"/>`.
  Path* field = nullptr;  ///< The attribute or the leaf that the value before the markup belongs to.
  std::vector<Op> ops;
  std::uint64_t leaf_input = 0;  ///< What a distinguished leaf names.
  std::uint64_t reported = 0;    ///< The hits that the summary already has.
  std::uint64_t seen_by = 0;     ///< For the node sampler.
  std::uint32_t taken = 0;       ///< Within the record that is being weighed.
  bool in_use = false;
};

/// A value and the markup after it. Offsets are within the scanner's buffer.
struct Token {
  Step* step;
  std::uint32_t begin;
  std::uint32_t end;
  TapeSum sum;  ///< Of the values and steps up to and with this one.
};

/// An op on a tape of tokens.
struct TapePosition {
  std::size_t token = 0;
  std::size_t op = 0;
};

/// The paths, states and steps met so far. It is only a cache: no result depends on what it holds.
class Automaton {
 public:
  explicit Automaton(std::string record_name = {});
  Automaton(const Automaton&) = delete;
  Automaton& operator=(const Automaton&) = delete;

  Path& document() { return document_; }
  Path& child(Path& parent, std::string_view name);
  State& content_state(Path& element, Path* last);
  State& attribute_state(Path& attribute, State* before, char quote);

  Step* find_step(const State& from, std::string_view markup);

  /// Keeps `step`, and if it is `predictable` lets the hot loop try it.
  Step& add_step(Step step, std::string_view markup, bool predictable);

  /// Puts each state's commonest steps first.
  void reorder();

  /// Whether they have been met as the quotes of an attribute.
  [[nodiscard]] bool has_apostrophes() const { return has_apostrophes_; }

  [[nodiscard]] bool is_full() const { return steps_.size() + paths_.size() > capacity_; }
  void set_capacity(std::size_t entries) { capacity_ = entries; }

  /// Forgets all that `tape` and `current` do not need.
  void forget(std::span<const Token> tape, State& current);

  template <class Visit>
  void for_each_step(Visit visit) {
    for (auto& [hash, step] : steps_) visit(step);
  }

 private:
  State& state(const State& wanted);

  std::string record_name_;
  std::size_t capacity_ = 100'000;
  bool has_apostrophes_ = false;
  Path document_;
  Path some_child_;
  std::unordered_set<std::uint64_t> successions_;
  // Keyed by 64-bit hashes, which at this size do not collide.
  std::unordered_map<std::uint64_t, Path> paths_;
  std::unordered_map<std::uint64_t, State> states_;
  std::unordered_map<std::uint64_t, Step> steps_;
};

/// Whether a name, as a user gave it, means this element or attribute: without a prefix it means any prefix.
bool name_matches(std::string_view wanted, std::string_view name);

/// XPath does not count these among the attributes. `written` is an element's name, or `@name`.
constexpr bool is_namespace_declaration(std::string_view written) {
  return written == "@xmlns" || written.starts_with("@xmlns:");
}

/// Attributes that say what the value after them is, and attributes that hold such a value.
bool is_key_attribute(std::string_view name);
bool is_value_attribute(std::string_view name);

}  // namespace statsreduce
