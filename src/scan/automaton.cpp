#include "scan/automaton.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

/// Past this many failed compares, a hash look-up is cheaper.
constexpr std::uint32_t kMostListed = 16;
/// Past this many, a transition must be common enough to pay for the compares that fail.
constexpr std::uint32_t kAlwaysListed = 6;

void append_to_list(Transition& transition) {
  if (transition.mask == 0 || transition.from->listed == kMostListed) return;
  ++transition.from->listed;
  Transition** link = &transition.from->first;
  while (*link != nullptr) link = &(*link)->sibling;
  *link = &transition;
}

void keep(Path* path) {
  for (; path != nullptr && !path->in_use; path = path->parent) path->in_use = true;
}

void keep(State* state) {
  for (; state != nullptr && !state->in_use; state = state->before) {
    state->in_use = true;
    keep(state->element);
    keep(state->last);
  }
}

template <class Map>
void sweep(Map& map) {
  std::erase_if(map, [](const auto& entry) { return !entry.second.in_use; });
  for (auto& [hash, value] : map) value.in_use = false;
}

}  // namespace

Transition Transition::none{.mask = 1};  // a zero byte ends no value

std::vector<std::string_view> Path::names() const {
  std::vector<std::string_view> all(depth);
  for (const Path* at = this; at->depth > 0; at = at->parent) all[at->depth - 1] = at->name;
  return all;
}

Automaton::Automaton(std::string record_name) : record_name_(std::move(record_name)) { some_child_.hash = 1; }

Path& Automaton::child(Path& parent, std::string_view name) {
  const std::uint64_t hash = hash_text(name, parent.hash);
  const auto [entry, added] = paths_.try_emplace(hash);
  Path& path = entry->second;
  if (added) {
    path.parent = &parent;
    path.name = name;
    path.hash = hash;
    path.local_hash = hash_text(local_name(name.substr(path.is_attribute() ? 1 : 0)));
    path.depth = parent.depth + 1;
    path.named_record = !path.is_attribute() && name_matches(record_name_, name);
  }
  return path;
}

State& Automaton::state(const State& wanted) { return states_.try_emplace(wanted.hash, wanted).first->second; }

State& Automaton::content_state(Path& element, Path* last) {
  if (element.is_loose() && last != nullptr && !last->is_attribute()) last = &some_child_;
  return state({.element = &element, .last = last, .hash = combine(element.hash, last != nullptr ? last->hash : 0)});
}

State& Automaton::attribute_state(Path& attribute, State* before, char quote) {
  has_apostrophes_ |= quote == '\'';
  const auto delimiter = static_cast<std::uint8_t>(std::ranges::find(kDelimiters, quote) - kDelimiters.begin());
  return state({.delimiter = delimiter,
                .element = attribute.parent,
                .last = &attribute,
                .before = before,
                .hash = combine(combine(attribute.hash, delimiter), before != nullptr ? before->hash : 0)});
}

Transition* Automaton::find_transition(const State& from, std::string_view markup) {
  const auto found = transitions_.find(hash_text(markup, from.hash));
  return found == transitions_.end() ? nullptr : &found->second;
}

Transition& Automaton::add_transition(Transition transition, std::string_view markup, bool predictable) {
  transition.length = static_cast<std::uint32_t>(markup.size());
  transition.next_delimiter = transition.next->delimiter;
  if (predictable && markup.size() <= Transition::kWidth) {
    std::ranges::copy(markup, transition.markup.begin());
    transition.mask = ~std::uint64_t{0} >> (Transition::kWidth - markup.size());
  }
  const std::uint64_t hash = hash_text(markup, transition.from->hash + transition.included_input);
  const auto [entry, added] = transitions_.try_emplace(hash, std::move(transition));
  if (!added) return entry->second;
  append_to_list(entry->second);
  for (const Op& op : entry->second.ops) {
    if (op.previous == nullptr || op.among().is_loose()) continue;
    if (successions_.insert(combine(op.previous->hash, op.path->hash)).second) ++op.among().successions;
  }
  return entry->second;
}

void Automaton::reorder() {
  std::vector<Transition*> transitions;
  transitions.reserve(transitions_.size());
  for (auto& [hash, state] : states_) {
    state.first = nullptr;
    state.listed = 0;
    state.hits = 0;
  }
  for (auto& [hash, transition] : transitions_) {
    transitions.push_back(&transition);
    transition.from->hits += transition.hits;
  }
  std::ranges::sort(transitions, std::greater(), &Transition::hits);
  for (Transition* transition : transitions) {
    transition->sibling = nullptr;
    transition->then = &Transition::none;
    if (transition->from->listed < kAlwaysListed || transition->hits * 4 * kMostListed >= transition->from->hits)
      append_to_list(*transition);
  }
}

void Automaton::forget(std::span<const Token> tape, State& current) {
  keep(&current);
  for (const Token& token : tape) {
    Transition& transition = *token.transition;
    if (std::exchange(transition.in_use, true)) continue;
    keep(transition.from);
    keep(transition.next);
    for (const Op& op : transition.ops) {
      keep(op.path);
      keep(op.previous);
    }
  }
  sweep(transitions_);
  sweep(states_);
  sweep(paths_);
  successions_.clear();
  for (auto& [hash, path] : paths_) path.successions = path.is_loose() ? path.successions : 0;
  capacity_ =
      std::max(capacity_, 2 * (transitions_.size() + paths_.size()));  // or a long tape would make us forget in vain
  reorder();
}

}  // namespace statsreduce
