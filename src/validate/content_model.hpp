#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "xml/dtd.hpp"

namespace statsreduce {

/// The sequences of children that an element may have, as a deterministic automaton. State 0 is the start.
class ContentModel {
 public:
  using State = std::uint32_t;
  static constexpr State kRejected = UINT32_MAX;

  explicit ContentModel(const Particle& content);

  [[nodiscard]] State next(State state, std::string_view child) const;
  [[nodiscard]] bool may_end(State state) const { return states_[state].accepting; }
  [[nodiscard]] State size() const { return static_cast<State>(states_.size()); }

  /// What can come in this state, for a message: `<a>, <b> or the end`.
  [[nodiscard]] std::string expected(State state) const;

  /// For a sample of the children: the states after `child`, if any others may come between `from` and it.
  [[nodiscard]] std::set<State> after_gap(const std::set<State>& from, std::string_view child) const;

  /// The model as a DTD writes it.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  struct Moves {
    std::map<std::string, State, std::less<>> to;
    bool accepting = false;
  };
  std::vector<Moves> states_;
  bool any_ = false;
  std::string text_;
};

}  // namespace statsreduce
