#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "scan/automaton.hpp"

namespace statsreduce {

class Tokenizer;

/// Sees each value in the scanner's own loop. This one looks at none.
class ValueObserver {
 public:
  virtual ~ValueObserver() = default;

  /// Runs the loop of walk-inl.hpp.
  virtual void walk(Tokenizer& tokenizer);

  /// A transition is about to be taken for the first time.
  virtual void prepare(Transition& /*transition*/) {}
};

/// Gives the input that an XInclude's `href` names, or 0 if the element names none.
using IncludeFinder = std::function<std::uint64_t(std::string_view href)>;

/// Turns bytes in memory into tokens. The hot loop is in walk-inl.hpp; this is what it calls when no transition is
/// predicted.
class Tokenizer {
 public:
  explicit Tokenizer(Automaton& automaton) : automaton_(automaton) {}
  Tokenizer(const Tokenizer&) = delete;
  Tokenizer& operator=(const Tokenizer&) = delete;

  /// Before the first token.
  void set_observer(ValueObserver& observer) { observer_ = &observer; }

  // The loop's variables.
  std::string_view text;  ///< Followed by `kScanPadding` readable bytes.
  std::uint32_t at = 0;   ///< Where the next value begins.
  State* state = nullptr;
  /// Its size is the room. `count` are in use, after one that only starts the sums.
  std::vector<Token> tape{1};
  std::vector<std::int16_t> lowest;  ///< Of each token's transition, side by side for a wide search.
  std::size_t count = 0;

  /// With `documents`, the loop stops outside a root unless `may_open_root` is set; without, it reads fragments.
  bool documents = false;
  bool may_open_root = false;
  IncludeFinder find_included;
  /// The text ends with its outermost element, so no transition that matches can pass its end.
  bool ends_with_element = false;

  /// Spans of comments, instructions and CDATA that were passed, in which `&` means nothing.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> opaque;
  bool has_met_remarks = false;  ///< Comments or instructions, in any text so far.

  /// Adds tokens until the text ends. Throws `SyntaxError`.
  void run() { observer_->walk(*this); }

  /// For this many more.
  void make_room(std::size_t tokens);
  void drop_front(std::size_t tokens);

  [[nodiscard]] std::span<const Token> tokens() const { return {tape.data() + 1, count}; }
  [[nodiscard]] Token* first() { return tape.data() + 1; }

  /// A transition that leads to `state`, for the loop to start from.
  Transition& entry() {
    entry_.next = state;
    entry_.next_delimiter = state->delimiter;
    entry_.then = state->first != nullptr ? state->first : &Transition::none;
    return entry_;
  }

  [[nodiscard]] bool has_apostrophes() const { return automaton_.has_apostrophes(); }
  [[nodiscard]] bool is_outside(const State& from) const { return documents && from.element->depth == 0; }

  /// Moves `end` past comments, instructions and CDATA, which belong to the value. False if more text is needed.
  bool skip_opaque(std::uint32_t& end);

  /// The transition for the markup at `end`, or null if more text is needed.
  Transition* resolve(State& from, std::uint32_t end);

 private:
  Transition* include_transition(State& from, std::string_view element, std::uint64_t input);
  Transition* add(Transition transition, std::string_view markup, bool predictable);

  Automaton& automaton_;
  ValueObserver no_observer_;
  ValueObserver* observer_ = &no_observer_;
  Transition entry_;
};

}  // namespace statsreduce
