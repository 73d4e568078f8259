#include "scan/automaton.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

/// Past this many failed compares, a hash look-up is cheaper.
constexpr std::uint32_t kMostListed = 16;
/// Past this many, a step must be common enough to pay for the compares that fail.
constexpr std::uint32_t kAlwaysListed = 6;

void append_to_list(Step& step) {
  if (step.mask == 0 || step.from->listed == kMostListed) return;
  ++step.from->listed;
  Step** link = &step.from->first;
  while (*link != nullptr) link = &(*link)->sibling;
  *link = &step;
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

Step Step::none{.mask = 1};  // a zero byte ends no value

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

Step* Automaton::find_step(const State& from, std::string_view markup) {
  const auto found = steps_.find(hash_text(markup, from.hash));
  return found == steps_.end() ? nullptr : &found->second;
}

Step& Automaton::add_step(Step step, std::string_view markup, bool predictable) {
  step.length = static_cast<std::uint32_t>(markup.size());
  step.next_delimiter = step.next->delimiter;
  if (predictable && markup.size() <= Step::kWidth) {
    std::ranges::copy(markup, step.markup.begin());
    step.mask = ~std::uint64_t{0} >> (Step::kWidth - markup.size());
  }
  const std::uint64_t hash = hash_text(markup, step.from->hash + step.leaf_input);
  const auto [entry, added] = steps_.try_emplace(hash, std::move(step));
  if (!added) return entry->second;
  append_to_list(entry->second);
  for (const Op& op : entry->second.ops) {
    if (op.previous == nullptr || op.among().is_loose()) continue;
    if (successions_.insert(combine(op.previous->hash, op.path->hash)).second) ++op.among().successions;
  }
  return entry->second;
}

void Automaton::reorder() {
  std::vector<Step*> steps;
  steps.reserve(steps_.size());
  for (auto& [hash, state] : states_) state.first = nullptr, state.listed = 0, state.hits = 0;
  for (auto& [hash, step] : steps_) steps.push_back(&step), step.from->hits += step.hits;
  std::ranges::sort(steps, std::greater(), &Step::hits);
  for (Step* step : steps) {
    step->sibling = nullptr;
    step->then = &Step::none;
    if (step->from->listed < kAlwaysListed || step->hits * 4 * kMostListed >= step->from->hits) append_to_list(*step);
  }
}

void Automaton::forget(std::span<const Token> tape, State& current) {
  keep(&current);
  for (const Token& token : tape) {
    Step& step = *token.step;
    if (std::exchange(step.in_use, true)) continue;
    keep(step.from);
    keep(step.next);
    for (const Op& op : step.ops) keep(op.path), keep(op.previous);
  }
  sweep(steps_);
  sweep(states_);
  sweep(paths_);
  successions_.clear();
  for (auto& [hash, path] : paths_) path.successions = path.is_loose() ? path.successions : 0;
  capacity_ = std::max(capacity_, 2 * (steps_.size() + paths_.size()));  // or a long tape would make us forget in vain
  reorder();
}

bool name_matches(std::string_view wanted, std::string_view name) {
  return !wanted.empty() && (wanted == name || wanted == local_name(name));
}

bool is_key_attribute(std::string_view name) {
  return name == "@k" || name == "@key" || name == "@name" || name == "@Key" || name == "@Name";
}

bool is_value_attribute(std::string_view name) {
  return name == "@v" || name == "@value" || name == "@val" || name == "@Value";
}

}  // namespace statsreduce
