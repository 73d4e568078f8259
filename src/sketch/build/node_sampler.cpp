#include "sketch/build/node_sampler.hpp"

#include <cmath>

#include "base/hash.hpp"
#include "outline/dropped.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

void append_path(std::string& text, const Path& path) {
  if (path.depth > 1) append_path(text, *path.parent);
  text.append(1, '/').append(path.name);
}

/// A blank is left out, because it is a token only if it did not fit the markup before it.
std::string_view short_form(std::string_view text) {
  const std::string_view trimmed = trim(text);
  if (trimmed.size() > kLongestNodeValue) return kDroppedMark;
  return trimmed.empty() || text.size() > kLongestNodeValue ? trimmed : text;
}

/// Copies the start tag that ends in the markup of `last`, without its long values.
void append_tag(std::string& nodes, std::string_view window, std::string_view tag, const Token& last) {
  Splicer splicer(tag, nodes);
  if (tag.size() > 2 * kLongestNodeValue) {
    const Token* value = &last;
    while (window.data() + value->end > tag.data()) --value;
    while (value++ != &last) {
      const std::string_view raw = window.substr(value->begin, value->end - value->begin);
      if (raw.size() > kLongestNodeValue) splicer.replace(raw, kDroppedMark);
    }
  }
  splicer.finish();
}

}  // namespace

void NodeSampler::start(std::uint64_t shard, std::uint64_t offset, std::span<const OpenContainer> containers,
                        std::uint64_t root_patch) {
  shard_ = shard;
  root_patch_ = root_patch;
  unfinished_.clear();
  if (sample_.capacity == 0) return;
  if (root_patch != 0 && offset == 0) unfinished_.emplace_back(watcher({}, 0, 1)).patch = root_patch;
  for (const auto& [path, bits] : containers) {
    Watcher& rest = add_patch(patch_at(offset, path->depth + 1), {}, path->depth, *path);
    rest.priority = 1.001 / to_unit_interval(first_draw(bits));  // `draw` rounds
  }
}

void NodeSampler::pass_inclusion(std::uint64_t input, std::size_t at, const Path& parent) {
  if (sample_.capacity > 0) add_patch(patch_after_inclusion(input), {at + 1, 0}, 0, parent);
}

NodeSampler::Watcher& NodeSampler::add_patch(std::uint64_t id, TapePosition at, std::uint32_t depth,
                                             const Path& parent) {
  Watcher& patch = unfinished_.emplace_back(watcher(at, depth, parent.depth + 1));
  patch.patch = id;
  append_path(patch.node.path, parent);
  patch.node.path += '/';
  return patch;
}

NodeSampler::Watcher NodeSampler::watcher(TapePosition at, std::uint32_t depth, std::uint32_t first_depth) {
  Watcher made;
  made.node.shard = shard_;
  made.id = ++watchers_made_;
  made.at = at;
  made.depth = depth;
  made.expected[made.expecting++] = {first_depth, 1};
  return made;
}

std::uint64_t NodeSampler::patch_at(std::uint64_t offset, std::uint32_t depth) const {
  return combine(combine(shard_, offset), depth);
}

/// Gives the unit's elements independent uniform draws, from the least up: the least of m draws above x is
/// x + (1 - x)(1 - (1 - u)^(1/m)), and it belongs to any element that has none yet.
void NodeSampler::draw(const Unit& unit, std::uint64_t bits) {
  double least = to_unit_interval(first_draw(bits));
  std::uint32_t last_place = 0;
  std::unordered_map<std::uint32_t, std::uint32_t> moved;  // a Fisher-Yates shuffle of 0..m-1, stored sparsely
  const auto element_at = [&](std::uint32_t place) {
    return moved.empty() || !moved.contains(place) ? place : moved[place];
  };
  double draw = 0;
  for (std::uint32_t left = unit.elements, draws = 1; left > 0 && chosen_.size() <= sample_.capacity; --left) {
    draw += (1 - draw) * -std::expm1(std::log1p(-least) / left);
    if (!sample_.kept.admits(1 / draw)) break;
    if (!chosen_.empty()) moved.insert_or_assign(last_place, element_at(left));
    last_place = static_cast<std::uint32_t>(combine(bits, draws++) % left);
    chosen_.emplace_back(element_at(last_place), 1 / draw);
    least = to_unit_interval(combine(bits, draws++));
  }
  std::ranges::sort(chosen_);

  const std::span<const Token> tape = scanner_.tape();
  TapePosition at = unit.first;
  std::uint32_t passed = 0;
  for (const auto& [element, priority] : chosen_) {
    for (;; ++at.op) {
      if (at.op == tape[at.token].transition->ops.size()) {
        const TapeSum before = tape[at.token].sum;
        const auto holder = std::partition_point(
            &tape[at.token], &tape[unit.last.token],
            [&, skipped = element - passed](const Token& token) { return (token.sum - before).elements() <= skipped; });
        passed += (holder[-1].sum - before).elements();
        at = {static_cast<std::size_t>(holder - tape.data()), 0};
      }
      if (tape[at.token].transition->ops[at.op].kind != Op::open) continue;
      if (passed == element) break;
      ++passed;
    }
    if (!sample_.kept.admits(priority)) continue;
    const Op& open = tape[at.token].transition->ops[at.op];
    Watcher made = watcher(at, open.path->depth, open.path->depth);
    made.priority = priority;
    made.node.begin = scanner_.window_offset() + tape[at.token].end + open.begin;
    append_path(path_, *open.path);
    made.node.path = path_;
    path_.clear();
    made.node.neighbourhood.nodes.reserve(usual_bytes_);
    made.node.below.hashes.reserve(unit.elements > 1 ? 6 : 0);
    if (open.path->depth == 1 && root_patch_ != 0)
      made.node.neighbourhood.holes.push_back({3, patch_after_inclusion(root_patch_)});
    follow(made);
    if (made.done()) {
      keep(std::move(made));
    } else {
      unfinished_.push_back(std::move(made));
    }
  }
  chosen_.clear();
}

void NodeSampler::follow(Watcher& watcher) {
  const std::span<const Token> tape = scanner_.tape();
  for (TapePosition& at = watcher.at; at.token < tape.size(); at = {at.token + 1, 0}) {
    if (watcher.copying == Watcher::idle && watcher.below_expected) {
      // Nothing matters until an element closes at this level, but for names below the node that we have not met.
      const std::uint32_t level = std::max(watcher.expected_depth(), watcher.depth);
      const bool inside = watcher.depth > 0;
      std::size_t token = at.token;
      while (token < tape.size() && std::cmp_greater_equal(tape[token].transition->lowest, level) &&
             (!inside || attached(*tape[token].transition).seen_by == watcher.id))
        ++token;
      if ((at.token = token) == tape.size()) return;
    }
    const Token& token = tape[at.token];
    if (watcher.copying == Watcher::at_text && token.transition->field != nullptr) {
      const std::string_view text = scanner_.window().substr(token.begin, token.end - token.begin);
      watcher.node.neighbourhood.nodes += short_form(text);
    }
    if (at.op == 0) attached(*token.transition).seen_by = watcher.id;
    for (const Op& op : std::span(token.transition->ops).subspan(at.op)) {
      apply(watcher, token, op);
      if (watcher.done()) return;
    }
    const Op& last = token.transition->ops.back();
    watcher.below_expected = last.depth - (last.kind == Op::content ? 0U : 1U) >= watcher.expected_depth();
  }
}

inline void NodeSampler::apply(Watcher& watcher, const Token& token, const Op& op) {
  const std::uint64_t markup = scanner_.window_offset() + token.end;
  const std::uint32_t depth = op.depth;
  Neighbourhood& neighbourhood = watcher.node.neighbourhood;
  if (watcher.copying == Watcher::at_text) watcher.copying = Watcher::idle;
  switch (op.kind) {
    case Op::open:
      if (watcher.depth > 0 && depth > watcher.depth)
        watcher.node.below.add(static_cast<std::uint32_t>(op.path->local_hash));
      if (depth != watcher.expected_depth()) break;
      neighbourhood.nodes += Neighbourhood::kSeparator;
      neighbourhood.nodes += static_cast<char>(take_slot(watcher, true));
      watcher.tag_offset = markup + op.begin;
      watcher.copying = Watcher::in_tag;
      break;
    case Op::content:
      if (watcher.copying != Watcher::in_tag) break;
      append_tag(
          neighbourhood.nodes, scanner_.window(),
          scanner_.window().substr(watcher.tag_offset - scanner_.window_offset(), markup + op.end - watcher.tag_offset),
          token);
      watcher.copying = Watcher::at_text;
      break;
    case Op::close:
      while (watcher.expected_depth() > depth) --watcher.expecting;
      if (depth != watcher.depth) break;
      watcher.node.end = markup + op.end;
      watcher.depth = 0;
      break;
    case Op::include:
      if (depth == watcher.expected_depth())
        neighbourhood.holes.push_back({take_slot(watcher, false), token.transition->included_input});
      break;
    case Op::attribute: break;
  }
}

std::uint8_t NodeSampler::take_slot(Watcher& watcher, bool with_children) const {
  const auto [depth, slot] = watcher.expected[--watcher.expecting];
  if (Neighbourhood::distance(slot) < sample_.depth) {
    if (depth > 1) watcher.expected[watcher.expecting++] = {depth, static_cast<std::uint8_t>(2 * slot + 1)};
    if (with_children) watcher.expected[watcher.expecting++] = {depth + 1, static_cast<std::uint8_t>(2 * slot)};
  }
  return slot;
}

void NodeSampler::keep(Watcher&& watcher) {
  if (drop_.names_fields()) watcher.node.neighbourhood.drop_values(DropCursor(drop_, watcher.node.ancestor_names()));
  if (watcher.patch != 0) {
    sample_.patches.try_emplace(watcher.patch, std::move(watcher.node));
  } else {
    const std::size_t bytes = watcher.node.neighbourhood.nodes.size();
    usual_bytes_ = (7 * usual_bytes_ + bytes * 3 / 2) / 8;
    const std::uint32_t charge = sample_.charge(watcher.node);
    sample_.kept.add({watcher.priority, charge, std::move(watcher.node)}, sample_.capacity);
  }
}

void NodeSampler::catch_up() {
  std::erase_if(unfinished_,
                [&](const Watcher& watcher) { return watcher.patch == 0 && !sample_.kept.admits(watcher.priority); });
  for (Watcher& watcher : unfinished_) {
    if (!sample_.kept.admits(watcher.priority)) watcher.depth = 0;  // no sample will have the container
    follow(watcher);
  }
  const auto done = std::ranges::partition(unfinished_, [](const Watcher& watcher) { return !watcher.done(); });
  for (Watcher& watcher : done) keep(std::move(watcher));
  unfinished_.erase(done.begin(), done.end());
}

void NodeSampler::tape_released(std::size_t tokens) {
  for (Watcher& watcher : unfinished_) watcher.at.token -= tokens;
}

void NodeSampler::finish(std::uint64_t offset) {
  for (Watcher& watcher : unfinished_) {
    for (const auto& [depth, slot] : std::span(watcher.expected).first(watcher.expecting)) {
      watcher.node.neighbourhood.holes.push_back({slot, patch_at(offset, depth)});
    }
    if (watcher.depth > 0) watcher.node.ends_in = patch_at(offset, watcher.depth + 1);
    keep(std::move(watcher));
  }
  unfinished_.clear();
}

}  // namespace statsreduce
