#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "scan/tape.hpp"
#include "xml/names.hpp"

namespace statsreduce {

/// The paths, states and transitions met so far. It is only a cache: no result depends on what it holds.
class Automaton {
 public:
  explicit Automaton(std::string record_name = {});
  Automaton(const Automaton&) = delete;
  Automaton& operator=(const Automaton&) = delete;

  Path& document() { return document_; }
  Path& child(Path& parent, std::string_view name);
  State& content_state(Path& element, Path* last);
  State& attribute_state(Path& attribute, State* before, char quote);

  Transition* find_transition(const State& from, std::string_view markup);

  /// Keeps `transition`, and if it is `predictable` lets the hot loop try it.
  Transition& add_transition(Transition transition, std::string_view markup, bool predictable);

  /// Puts each state's commonest transitions first.
  void reorder();

  /// Whether they have been met as the quotes of an attribute.
  [[nodiscard]] bool has_apostrophes() const { return has_apostrophes_; }

  [[nodiscard]] bool is_full() const { return transitions_.size() + paths_.size() > capacity_; }
  void set_capacity(std::size_t entries) { capacity_ = entries; }

  /// Forgets all that `tape` and `current` do not need.
  void forget(std::span<const Token> tape, State& current);

  template <class Visit>
  void for_each_transition(Visit visit) {
    for (auto& [hash, transition] : transitions_) visit(transition);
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
  std::unordered_map<std::uint64_t, Transition> transitions_;
};

}  // namespace statsreduce
