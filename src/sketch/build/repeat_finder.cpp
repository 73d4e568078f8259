#include "sketch/build/repeat_finder.hpp"

#include "sketch/build/attachments.hpp"

namespace statsreduce {

void RepeatFinder::acquit(PathRepeats& path) {
  if (!std::exchange(path.is_suspect, false)) return;
  --path.parent->suspects;
  suspects_have_changed_ = true;
}

void RepeatFinder::convict(PathRepeats& path) {
  path.repeats = true;
  acquit(path);
}

PathRepeats& RepeatFinder::of(Path& path) {
  PathRepeats*& known = attached(path).repeats;
  if (known != nullptr) return *known;
  known = &paths_.emplace_back();
  known->path = &path;
  if (path.depth > 1) {  // documents that follow each other are not siblings
    known->parent = &of(*path.parent);
    known->parent->children.push_back(known);
    note_news(*known->parent);
  }
  return *known;
}

void RepeatFinder::prepare(Transition& transition) {
  for (const Op& op : transition.ops) {
    if (op.kind != Op::open) continue;
    PathRepeats& child = of(*op.path);
    if (op.previous == nullptr) continue;
    PathRepeats& parent = *child.parent;
    if (op.previous == op.path) {
      convict(child);
    } else if (op.among().is_loose()) {
      parent.is_loose = true;
      note_news(parent);
    } else if (!parent.is_container && add_succession(of(*op.previous), child)) {
      parent.turns.push_back(&transition);
    }
  }
}

/// Returns whether it turns back.
bool RepeatFinder::add_succession(PathRepeats& before, PathRepeats& after) {
  const auto known = std::ranges::find(before.successors, &after, &PathRepeats::Successor::sibling);
  if (known != before.successors.end()) return known->turns_back;
  const bool turns_back = leads_to(after, before, Along::onward_successions);
  before.successors.push_back({&after, turns_back});
  note_news(*after.parent);
  return turns_back;
}

/// In one step or more.
bool RepeatFinder::leads_to(PathRepeats& from, const PathRepeats& goal, Along along) {
  ++searches_;
  to_search_.assign(1, &from);
  while (!to_search_.empty()) {
    const PathRepeats& at = *to_search_.back();
    to_search_.pop_back();
    for (const auto& [sibling, turns_back] : at.successors) {
      if (turns_back && along == Along::onward_successions) continue;
      if (sibling == &goal) return true;
      if (std::exchange(sibling->reached_by, searches_) != searches_) to_search_.push_back(sibling);
    }
  }
  return false;
}

void RepeatFinder::note_news(PathRepeats& parent) {
  if (!std::exchange(parent.has_news, true)) with_news_.push_back(&parent);
}

void RepeatFinder::find_suspects(PathRepeats& parent) {
  parent.has_news = false;
  if (parent.is_container || (parent.turns.empty() && !parent.is_loose)) return;
  for (PathRepeats* child : parent.children) {
    if (child->repeats || child->is_suspect) continue;
    if (!parent.is_loose && !leads_to(*child, *child, Along::all_successions)) continue;
    child->is_suspect = true;
    ++parent.suspects;
    suspects_have_changed_ = true;
  }
  if (parent.suspects > 0 && !std::exchange(parent.is_watched, true)) watched_.push_back(&parent);
}

/// Among the siblings of any suspect, since the last call.
bool RepeatFinder::has_turned_back() {
  bool turned = false;
  for (PathRepeats* parent : watched_) {
    parent->is_watched = parent->suspects > 0;
    if (!parent->is_watched) continue;
    std::uint64_t taken = 0;
    for (const Transition* turn : parent->turns) taken += turn->hits;
    turned |= parent->is_loose || taken != parent->turns_taken;
    parent->turns_taken = taken;
  }
  std::erase_if(watched_, [](const PathRepeats* parent) { return !parent->is_watched; });
  return turned;
}

void RepeatFinder::look(std::span<const Token> tape, std::size_t finished, std::span<const Container> containers) {
  for (const Container& container : containers) {
    PathRepeats& parent = of(*container.path);
    if (std::exchange(parent.is_container, true)) continue;
    for (PathRepeats* child : parent.children) acquit(*child);
  }
  for (PathRepeats* parent : with_news_) find_suspects(*parent);
  with_news_.clear();
  if (has_turned_back()) tokens_to_walk_ = tape.size();
  if (tokens_to_walk_ == 0) return;
  // A record stays on the tape until it has ended, so each is walked whole. The last may end in a token that stays.
  walk(tape.first(std::min(finished + 1, tape.size())));
  tokens_to_walk_ -= std::min(tokens_to_walk_, finished);
}

void RepeatFinder::walk(std::span<const Token> tokens) {
  if (std::exchange(suspects_have_changed_, false)) {
    ++edition_;
    watched_opens_.clear();
  }
  std::uint64_t clock = clock_ + 1;
  for (PathRepeats* parent : watched_) parent->opened_at = clock;  // what an earlier walk saw does not count
  const std::uint64_t edition = edition_;
  for (const Token& token : tokens) {
    const OnTransition& on_transition = attached(*token.transition);
    if (on_transition.listed_in != edition) [[unlikely]]
      list_watched_opens(*token.transition);
    const Slice opens = on_transition.watched_opens;
    for (std::uint32_t i = opens.begin; i != opens.end; ++i) {
      PathRepeats& opened = *watched_opens_[i];
      if (opened.is_suspect && opened.opened_at > opened.parent->opened_at) [[unlikely]]
        convict(opened);
      opened.opened_at = ++clock;
    }
  }
  clock_ = clock;
}

void RepeatFinder::list_watched_opens(Transition& transition) {
  const auto begin = static_cast<std::uint32_t>(watched_opens_.size());
  for (const Op& op : transition.ops) {
    if (op.kind != Op::open) continue;
    PathRepeats& opened = of(*op.path);
    if (opened.is_suspect || opened.suspects > 0) watched_opens_.push_back(&opened);
  }
  attached(transition).watched_opens = {begin, static_cast<std::uint32_t>(watched_opens_.size())};
  attached(transition).listed_in = edition_;
}

void RepeatFinder::flush(const NodeOfPath& node_of) {
  for (const PathRepeats& known : paths_) {
    if (known.repeats) node_of(*known.path).repeats = true;
    attached(*known.path).repeats = nullptr;
  }
  paths_.clear();
  with_news_.clear();
  watched_.clear();
  suspects_have_changed_ = true;
}

}  // namespace statsreduce
