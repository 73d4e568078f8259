#include "validate/content_model.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostStates = 20000;

using Positions = std::set<std::size_t>;

/// Glushkov's construction: each name in the model is a position, and we find which can follow which.
struct Glushkov {
  struct Part {
    bool may_be_empty = true;
    Positions first, last;
  };

  std::vector<std::string_view> names{""};  // position 0 is the start
  std::vector<Positions> follow{1};

  void link(const Positions& from, const Positions& to) {
    for (const std::size_t position : from) follow[position].insert(to.begin(), to.end());
  }

  Part add(const Particle& particle) {
    Part whole{particle.kind != Particle::choice && particle.kind != Particle::name, {}, {}};
    if (particle.kind == Particle::name) {
      whole.first = whole.last = {names.size()};
      names.emplace_back(particle.element);
      follow.emplace_back();
    }
    for (const Particle& inner : particle.parts) {
      const Part part = add(inner);
      const bool sequence = particle.kind == Particle::sequence;
      if (sequence) link(whole.last, part.first);
      if (!sequence || whole.may_be_empty) whole.first.insert(part.first.begin(), part.first.end());
      if (sequence && !part.may_be_empty) whole.last.clear();
      whole.last.insert(part.last.begin(), part.last.end());
      whole.may_be_empty = sequence ? whole.may_be_empty && part.may_be_empty : whole.may_be_empty || part.may_be_empty;
    }
    if (particle.repeats) link(whole.last, whole.first);
    whole.may_be_empty |= particle.optional;
    return whole;
  }
};

std::string text_of(const Particle& particle) {
  if (particle.kind == Particle::empty) return "EMPTY";
  if (particle.kind == Particle::any || particle.kind == Particle::undeclared) return "ANY";
  std::string text = particle.kind == Particle::mixed ? "#PCDATA" : particle.element;
  const char* separator = particle.kind == Particle::sequence ? ", " : " | ";
  for (const Particle& part : particle.parts) text += (text.empty() ? "" : separator) + text_of(part);
  if (particle.kind != Particle::name) text = '(' + text + ')';
  if (particle.repeats) return text + (particle.optional ? "*" : "+");
  return particle.optional ? text + '?' : text;
}

}  // namespace

ContentModel::ContentModel(const Particle& content)
    : any_(content.kind == Particle::any || content.kind == Particle::undeclared),
      text_(fit_width(text_of(content), 200)) {
  Glushkov positions;
  Glushkov::Part whole = positions.add(content);
  positions.link({0}, whole.first);
  if (whole.may_be_empty) whole.last.insert(0);
  // A state is what may come next, and whether the end may. That also serves models that are not deterministic.
  std::map<std::pair<Positions, bool>, State> numbers;
  std::vector<const Positions*> pending;
  const auto state_after = [&](const Positions& reached) {
    std::pair<Positions, bool> state;
    for (const std::size_t position : reached) {
      state.first.insert(positions.follow[position].begin(), positions.follow[position].end());
      state.second |= whole.last.contains(position);
    }
    const auto [entry, added] = numbers.try_emplace(std::move(state), size());
    if (added) {
      states_.push_back({{}, entry->first.second});
      pending.push_back(&entry->first.first);
    }
    if (states_.size() > kMostStates) fail(Fault::input, "the content model {} is too intricate to check", text_);
    return entry->second;
  };
  state_after({0});
  for (std::size_t state = 0; state < pending.size(); ++state) {
    std::map<std::string_view, Positions> by_name;
    for (const std::size_t position : *pending[state]) by_name[positions.names[position]].insert(position);
    for (const auto& [name, reached] : by_name) {
      const State target = state_after(reached);
      states_[state].to.emplace(name, target);
    }
  }
}

ContentModel::State ContentModel::next(State state, std::string_view child) const {
  if (any_) return 0;
  const auto found = states_[state].to.find(child);
  return found == states_[state].to.end() ? kRejected : found->second;
}

std::string ContentModel::expected(State state) const {
  std::vector<std::string> options;
  for (const auto& [name, target] : states_[state].to) options.push_back('<' + name + '>');
  if (may_end(state)) options.emplace_back("the end");
  std::string text;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (i > 0) text += i + 1 == options.size() ? " or " : ", ";
    text += options[i];
  }
  return fit_width(text, 200);
}

std::set<ContentModel::State> ContentModel::after_gap(const std::set<State>& from, std::string_view child) const {
  std::set<State> reached = from;
  std::set<State> after;
  for (std::vector<State> todo(from.begin(), from.end()); !todo.empty();) {
    const State state = todo.back();
    todo.pop_back();
    if (const State target = next(state, child); target != kRejected) after.insert(target);
    for (const auto& [name, target] : states_[state].to) {
      if (reached.insert(target).second) todo.push_back(target);
    }
  }
  return after;
}

}  // namespace statsreduce
