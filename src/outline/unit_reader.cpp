#include "outline/unit_reader.hpp"

#include "base/fail.hpp"
#include "base/invariant.hpp"

namespace statsreduce {
namespace {

/// Leaves an archive at once, whose rest might take hours to pass over.
struct ReadEnough {};

/// A leaf whose blank is within a transition's markup makes no token.
void report_blanks(const Transition& transition, const NodeOfPath& node_of) {
  for (std::size_t i = 1; i < transition.ops.size(); ++i) {
    const Op& before = transition.ops[i - 1];
    const Op& op = transition.ops[i];
    if (before.kind != Op::content || op.kind != Op::close) continue;
    std::uint64_t& longest = node_of(*op.path).longest_blank;
    longest = std::max<std::uint64_t>(longest, op.begin - before.end);
  }
}

/// The scanner counted transitions; the summary wants paths.
void report(Transition& transition, const NodeOfPath& node_of, bool repeats_are_found) {
  const std::uint64_t hits = transition.take_new_hits();
  for (const Op& op : transition.ops) {
    if (op.kind == Op::content) continue;
    const bool starts_child = op.kind == Op::open || op.kind == Op::include;
    if (starts_child && op.previous == nullptr) node_of(*op.path->parent).branches += hits;
    if (PathNode* parent = op.previous != nullptr ? &node_of(op.among()) : nullptr;
        parent != nullptr && !parent->any_succession) {
      parent->successions.emplace(op.previous->name, starts_child ? op.path->name : "");
      parent->any_succession = op.among().is_loose() || parent->successions.size() > kMostSuccessions;
    }
    if (op.kind == Op::include) continue;
    PathNode& node = node_of(*op.path);
    if (op.kind != Op::close) node.count += hits;
    node.repeats |= op.kind == Op::open && !repeats_are_found;
    node.records += std::exchange(op.path->records, 0);
    node.containers += std::exchange(op.path->containers, 0);
    node.beyond_context |= std::exchange(op.path->beyond_context, false);
  }
}

}  // namespace

UnitReader::UnitReader(const PassSettings& settings)
    : settings_(settings),
      automaton_(settings.rule.record),
      scanner_(automaton_, settings.scan),
      splitter_(scanner_, settings.rule) {}

void UnitReader::observe_fields(FieldObserver& observer) {
  invariant(!scanner_.is_open(), "an observer sees every transition");
  observer_ = &observer;
  scanner_.set_observer(observer);
}

std::optional<Cut> UnitReader::read(const Piece& piece, UnitConsumer& consumer) {
  if (has_enough()) return std::nullopt;
  const Input& input = *piece.input;
  input_id_ = hash_text(input.canonical);
  if (settings_.find_included)
    scanner_.set_include_finder([this, &input](std::string_view href) { return settings_.find_included(input, href); });
  std::optional<Cut> ended_at;
  try {
    read_members(piece, consumer, ended_at);
  } catch (const ReadEnough&) {
    ended_at.reset();
  }
  if (settings_.may_be_included && scanner_.is_open()) flush();
  return ended_at;
}

void UnitReader::read_members(const Piece& piece, UnitConsumer& consumer, std::optional<Cut>& ended_at) {
  const Input& input = *piece.input;
  if (piece.start != nullptr) {
    FileSource file(input.path, piece.start->offset, piece.meter);
    Lookahead bytes(file);
    Member member{"",
                  bytes,
                  neighbours_of(input.path, input.depth),
                  input.path,
                  Member::Kind::xml,
                  MappedFile::open(input.path, piece.start->offset, piece.meter)};
    ended_at = read_member(member, piece, consumer);
  } else {
    for_each_member(input, piece.helpers, piece.meter, [&](Member& member) {
      if (member.kind == Member::Kind::xml) {
        ended_at = read_member(member, piece, consumer);
      } else {
        ++outline_.passed_over;
        if (!member.doubt.empty())
          outline_.unread.merge({1, fmt::format("{}{}, which is {}", input.path, member.inner_path, member.doubt)});
      }
    });
  }
}

void UnitReader::open(Member& member, const Piece& piece) {
  const Input& input = *piece.input;
  std::string name = (input.path == "-" ? "standard input" : input.path) + member.inner_path;
  std::vector<Container> containers;
  std::string head_of_file;
  std::string_view head;
  if (piece.start == nullptr) {
    scanner_.open(member, name);
    if (!settings_.live) head = scanner_.peek(0, settings_.rule.head);
  } else {
    head_of_file = read_file(input.path, 0, settings_.rule.head);
    head = head_of_file;
    Path* path = &automaton_.document();
    for (const std::uint64_t offset : piece.start->ancestors) {
      std::string context = read_context(input.path, offset, settings_.rule);
      const Markup tag = next_markup(context, 0);
      if (!tag) fail(Fault::input, "{}: no element starts at byte {}; is the file changing?", name, offset);
      path = &automaton_.child(*path, tag.name());
      containers.push_back({path, offset, std::move(context), 0, 0});
    }
    State& state = automaton_.content_state(*path, &automaton_.child(*path, piece.start->previous));
    scanner_.open_at(member, name, piece.start->offset, state);
  }
  shard_id_ = identity_of(input, member, head);
  identities_.emplace_back(shard_id_,
                           &shards_.emplace_back(Shard{std::move(name), input.canonical, input_id_, settings_.site}));
  splitter_.start(scanner_.position(), std::move(containers),
                  piece.start != nullptr ? piece.start->previous : std::string(), head);
}

/// The head tells one pipe from another. A dropped value must not enter it, or it could be found by trying.
std::uint64_t UnitReader::identity_of(const Input& input, const Member& member, std::string_view head) const {
  const std::uint64_t place = hash_text(member.inner_path, input_id_);
  if (!drop_->names_fields()) return hash_text(head, place);
  return hash_text(input.regular ? "" : DropCursor(*drop_).apply(head), place);
}

std::optional<Cut> UnitReader::read_member(Member& member, const Piece& piece, UnitConsumer& consumer) {
  open(member, piece);
  const std::uint64_t begin = scanner_.position();
  consumer.on_shard_begin(begin);
  std::span<const Cut> cuts_ahead = piece.later;
  std::optional<Cut> ended_at;
  while (!ended_at) {
    const bool may_stop = scanner_.reads_directly();
    const std::uint64_t next_cut = may_stop && !cuts_ahead.empty() ? cuts_ahead.front().offset : UINT64_MAX;
    const bool pausing = may_stop && piece.pause && piece.pause();
    const std::uint64_t stop = pausing ? std::min(next_cut, splitter_.next_element_end()) : next_cut;
    const Scanner::Reached reached = read_batch(stop, consumer);
    if (reached == Scanner::Reached::input_end || has_enough()) break;
    if (reached != Scanner::Reached::stop) continue;
    ended_at = splitter_.as_cut();
    if (stop != next_cut) continue;
    // If that cut was a wrong guess, we read on, in place of the piece that started there.
    if (ended_at != cuts_ahead.front()) ended_at.reset();
    cuts_ahead = cuts_ahead.subspan(1);
  }
  consumer.on_shard_end();
  close_shard(begin);
  if (has_enough()) throw ReadEnough();
  return ended_at;
}

Scanner::Reached UnitReader::read_batch(std::uint64_t stop, UnitConsumer& consumer) {
  const std::uint64_t begin = scanner_.position();
  const Scanner::Reached reached = scanner_.advance(stop);
  splitter_.split(consumer);
  invariant(reached != Scanner::Reached::input_end || splitter_.containers().empty(), "no container outlasts its file");
  for (const IncludeTag& tag : splitter_.take_include_tags()) add_inclusion(tag);
  bytes_read_ += scanner_.position() - begin;
  consumer.on_batch_end(scanner_.position() - begin, splitter_.cursor().token);
  splitter_.release();
  if (automaton_.is_full() || observer_->is_full()) flush();
  return reached;
}

void UnitReader::add_inclusion(const IncludeTag& tag) {
  const std::vector<std::string_view> path = tag.containers.back().path->names();
  outline_.shards.try_emplace(shard_id_, shard());  // for its name; nothing is counted in it yet
  const std::uint64_t context = add_contexts(tag.containers, outline_.inclusion_contexts);
  outline_.add_inclusion(tag.input, {shard_id_, tag.offset, context, {path.begin(), path.end()}, {}});
}

void UnitReader::close_shard(std::uint64_t begin) {
  Shard& shard = shards_.back();
  shard.bytes += scanner_.position() - begin;
  shard.documents += scanner_.documents();
  outline_.flaws.add(scanner_.flaws());
  if (dtd() != nullptr && !dtd()->grammar.is_empty()) {
    // A file of documents with different DTDs has no one grammar.
    shard.grammar = scanner_.has_one_dtd() ? dtd()->id : 0;
    if (!outline_.grammars.contains(dtd()->id)) outline_.grammars[dtd()->id] = dtd()->grammar;
  }
}

std::uint64_t UnitReader::context_id() const {
  return splitter_.containers().empty() ? 0 : context_id(splitter_.containers().back());
}

std::uint64_t UnitReader::add_contexts(std::span<const Container> containers, Contexts& contexts) {
  for (std::size_t i = containers.size(); i-- > 0;) {
    const auto [entry, added] = contexts.try_emplace(context_id(containers[i]));
    if (!added) break;  // and so are those above it
    entry->second = {i > 0 ? context_id(containers[i - 1]) : 0,
                     std::string(without_dropped(containers[i].context, *containers[i].path->parent))};
  }
  return containers.empty() ? 0 : context_id(containers.back());
}

std::string_view UnitReader::without_dropped(std::string_view xml, const Path& parent) {
  if (!drop_->may_change(xml)) return xml;
  rewritten_ = DropCursor(*drop_, parent.names()).apply(xml);
  return rewritten_;
}

/// Moves the counts of transitions and fields to the summary, so that the automaton can forget.
void UnitReader::flush() {
  PathNode& tree = settings_.may_be_included ? outline_.unplaced[input_id_] : outline_.summary;
  std::unordered_map<const Path*, PathNode*> nodes{{&automaton_.document(), &tree}};
  const NodeOfPath node_of = [&](Path& path) -> PathNode& {
    PathNode*& node = nodes[&path];
    if (node == nullptr) node = &node_of(*path.parent).child(path.name);
    return *node;
  };
  automaton_.for_each_transition([&](Transition& transition) {
    report(transition, node_of, observer_->finds_repeats());
    report_blanks(transition, node_of);
  });
  observer_->flush(node_of);
  tree.prune();
  automaton_.forget(scanner_.tape(), scanner_.state());
  automaton_.for_each_transition([&](Transition& transition) { observer_->prepare(transition); });
}

Outline UnitReader::take_outline() {
  if (!settings_.may_be_included && scanner_.is_open()) flush();
  outline_.largest_unit = splitter_.largest_unit();
  outline_.most_elements = splitter_.most_elements();
  outline_.has_remarks = scanner_.has_met_remarks();
  std::ranges::sort(identities_);
  for (const auto& [identity, piece] : identities_) {
    const std::size_t known = outline_.shards.size();
    Shard& shard = outline_.shards.try_emplace(outline_.shards.end(), identity, std::move(*piece))->second;
    if (outline_.shards.size() == known) shard.add_piece(*piece);  // it was not moved
  }
  return std::move(outline_);
}

}  // namespace statsreduce
