#include "sketch/outliner.hpp"

#include "base/fail.hpp"
#include "sketch/scrub.hpp"

namespace statsreduce {
namespace {

/// A leaf whose blank is within a step's markup makes no token.
void report_blanks(const Step& step, const std::function<PathNode&(Path&)>& node_of) {
  for (std::size_t i = 1; i < step.ops.size(); ++i) {
    const Op& before = step.ops[i - 1];
    const Op& op = step.ops[i];
    if (before.kind != Op::content || op.kind != Op::close) continue;
    std::uint64_t& longest = node_of(*op.path).longest_blank;
    longest = std::max<std::uint64_t>(longest, op.begin - before.end);
  }
}

/// The scanner counted steps; the summary wants paths.
void report(Step& step, const std::function<PathNode&(Path&)>& node_of) {
  const std::uint64_t hits = step.hits - std::exchange(step.reported, step.hits);
  for (const Op& op : step.ops) {
    if (op.kind == Op::content) continue;
    const bool starts_child = op.kind == Op::open || op.kind == Op::leaf;
    if (starts_child && op.previous == nullptr) node_of(*op.path->parent).branches += hits;
    if (PathNode* parent = op.previous != nullptr ? &node_of(op.among()) : nullptr;
        parent != nullptr && !parent->any_succession) {
      parent->successions.emplace(op.previous->name, starts_child ? op.path->name : "");
      parent->any_succession = op.among().is_loose() || parent->successions.size() > kMostSuccessions;
    }
    if (op.kind == Op::leaf) continue;
    PathNode& node = node_of(*op.path);
    if (op.kind != Op::close) node.count += hits;
    node.records += std::exchange(op.path->records, 0);
    node.containers += std::exchange(op.path->containers, 0);
    node.left_out |= std::exchange(op.path->left_out, false);
  }
}

}  // namespace

Outliner::Outliner(const SiteReading& reading)
    : reading_(reading),
      sketch_(reading.sketch),
      drop_(reading.sketch.drop, reading.sketch.size),
      automaton_(reading.rule.record),
      scanner_(automaton_, *this, reading.scan),
      splitter_(scanner_, reading.rule, *this) {}

std::optional<Cut> Outliner::read(const Piece& piece) {
  const Input& input = *piece.input;
  input_ = hash_text(input.canonical);
  if (reading_.find_leaf)
    scanner_.set_leaf_finder([this, &input](std::string_view href) { return reading_.find_leaf(input, href); });
  std::optional<Cut> ended_at;
  if (piece.start != nullptr) {
    FileSource file(input.path, piece.start->offset, piece.meter);
    Lookahead bytes(file);
    Member member{"",
                  bytes,
                  neighbours_of(input.path, input.depth),
                  input.path,
                  Member::Kind::xml,
                  MappedFile::open(input.path, piece.start->offset, piece.meter)};
    ended_at = read_member(member, piece);
  } else {
    for_each_member(input, piece.helpers, piece.meter, [&](Member& member) {
      if (member.kind == Member::Kind::xml) {
        ended_at = read_member(member, piece);
      } else {
        ++sketch_.passed_over;
        if (!member.doubt.empty())
          sketch_.unread.merge({1, fmt::format("{}{}, which is {}", input.path, member.inner_path, member.doubt)});
      }
    });
  }
  if (reading_.may_be_included && scanner_.is_open()) flush();
  return ended_at;
}

void Outliner::open(Member& member, const Piece& piece) {
  const Input& input = *piece.input;
  std::string name = (input.path == "-" ? "standard input" : input.path) + member.inner_path;
  std::vector<Container> containers;
  std::string head_of_file;
  std::string_view head;
  if (piece.start == nullptr) {
    scanner_.open(member, name);
    if (!reading_.live) head = scanner_.peek(0, reading_.rule.head);
  } else {
    head = head_of_file = read_file(input.path, 0, reading_.rule.head);
    Path* path = &automaton_.document();
    for (const std::uint64_t offset : piece.start->ancestors) {
      std::string context = read_context(input.path, offset, reading_.rule);
      const Markup tag = next_markup(context, 0);
      if (!tag) fail(Fault::input, "{}: no element starts at byte {}; is the file changing?", name, offset);
      path = &automaton_.child(*path, tag.name());
      containers.push_back({path, offset, std::move(context), 0, 0});
    }
    State& state = automaton_.content_state(*path, &automaton_.child(*path, piece.start->previous));
    scanner_.open_at(member, name, piece.start->offset, state);
  }
  shard_ = identity_of(input, member, head);
  identities_.emplace_back(shard_,
                           &shards_.emplace_back(Shard{std::move(name), input.canonical, input_, reading_.site}));
  splitter_.start(scanner_.position(), std::move(containers),
                  piece.start != nullptr ? piece.start->previous : std::string(), head);
  on_start(scanner_.position());
}

/// The head tells one pipe from another. A dropped value must not enter it, or it could be found by trying.
std::uint64_t Outliner::identity_of(const Input& input, const Member& member, std::string_view head) const {
  const std::uint64_t place = hash_text(member.inner_path, input_);
  if (!drop_.names_fields()) return hash_text(head, place);
  return hash_text(input.regular ? "" : DropCursor(drop_).apply(head), place);
}

std::optional<Cut> Outliner::read_member(Member& member, const Piece& piece) {
  open(member, piece);
  const std::uint64_t begin = scanner_.position();
  std::size_t next_cut = 0;
  std::optional<Cut> ended_at;
  for (std::uint64_t passed = begin; !ended_at;) {
    const bool cut_ahead = next_cut < piece.later.size() && scanner_.reads_directly();
    const std::uint64_t cut = cut_ahead ? piece.later[next_cut].offset : UINT64_MAX;
    const bool pausing = piece.pause && piece.pause() && scanner_.reads_directly();
    const std::uint64_t stop = pausing ? std::min(cut, splitter_.next_boundary()) : cut;
    const Scanner::Progress progress = scanner_.advance(stop);
    splitter_.split();
    on_batch(scanner_.position() - std::exchange(passed, scanner_.position()));
    if (progress == Scanner::Progress::ended) break;
    on_release(splitter_.release());
    if (progress == Scanner::Progress::at_stop) {
      ended_at = splitter_.as_cut();
      if (stop == cut && ended_at != piece.later[next_cut++]) ended_at.reset();
    }
    if (automaton_.is_full() || wants_flush()) flush();
  }
  on_finish();
  splitter_.release();
  Shard& shard = shards_.back();
  shard.bytes += scanner_.position() - begin;
  shard.documents += scanner_.documents();
  sketch_.flaws.add(scanner_.flaws());
  if (dtd() != nullptr && !dtd()->grammar.is_empty()) {
    // A file of documents with different DTDs has no one grammar.
    shard.grammar = scanner_.has_one_dtd() ? dtd()->id : 0;
    if (!sketch_.grammars.contains(dtd()->id)) sketch_.grammars[dtd()->id] = dtd()->grammar;
  }
  if (automaton_.is_full() || wants_flush()) flush();
  return ended_at;
}

void Outliner::on_unit(const Unit& unit) {
  sketch_.largest_unit = std::max<std::uint64_t>(sketch_.largest_unit, unit.bytes.size());
  sketch_.most_elements = std::max<std::uint64_t>(sketch_.most_elements, unit.elements);
  consume(unit);
}

void Outliner::on_rows(std::span<const TapeRow> rows) {
  std::uint64_t bytes = sketch_.largest_unit;
  std::uint64_t elements = sketch_.most_elements;
  for (const TapeRow& row : rows) {
    bytes = std::max<std::uint64_t>(bytes, row.bytes);
    elements = std::max<std::uint64_t>(elements, row.elements);
  }
  sketch_.largest_unit = bytes;
  sketch_.most_elements = elements;
  consume_rows(rows);
}

void Outliner::consume_rows(std::span<const TapeRow> rows) {
  for (const TapeRow& row : rows) consume(splitter_.unit_of(row));
}

void Outliner::on_leaf(std::uint64_t input, std::uint64_t offset) {
  const std::vector<std::string_view> path = splitter_.containers().back().path->names();
  sketch_.shards.try_emplace(shard_, shard());  // for its name; nothing is counted in it yet
  add_leaf(sketch_, input, {shard_, offset, store_contexts(true), {path.begin(), path.end()}, {}});
}

std::uint64_t Outliner::context_id() const {
  return splitter_.containers().empty() ? 0 : combine(shard_, splitter_.containers().back().offset);
}

std::uint64_t Outliner::store_contexts(bool above_leaf) {
  const std::span<const Container> containers = splitter_.containers();
  for (std::size_t i = containers.size(); i-- > 0;) {
    const auto [entry, added] = sketch_.records.contexts().try_emplace(combine(shard_, containers[i].offset));
    Context& context = entry->second;
    if (!added && (context.above_leaf || !above_leaf)) break;
    context = {i > 0 ? combine(shard_, containers[i - 1].offset) : 0,
               std::string(without_dropped(containers[i].context, *containers[i].path->parent)), above_leaf};
  }
  return context_id();
}

std::string_view Outliner::without_dropped(std::string_view xml, const Path& parent) {
  return drop_.may_change(xml) ? rewritten_ = DropCursor(drop_, parent.names()).apply(xml) : xml;
}

void Outliner::flush() {
  PathNode& tree = reading_.may_be_included ? sketch_.unplaced[input_] : sketch_.summary;
  std::unordered_map<const Path*, PathNode*> nodes{{&automaton_.document(), &tree}};
  const std::function<PathNode&(Path&)> node_of = [&](Path& path) -> PathNode& {
    PathNode*& node = nodes[&path];
    if (node == nullptr) node = &node_of(*path.parent).child(path.name);
    return *node;
  };
  automaton_.for_each_step([&](Step& step) {
    report(step, node_of);
    report_blanks(step, node_of);
  });
  on_flush(node_of);
  tree.prune();
  automaton_.forget(scanner_.tape(), scanner_.state());
  automaton_.for_each_step([&](Step& step) { prepare(step); });
}

Partial Outliner::take() {
  if (!reading_.may_be_included && scanner_.is_open()) flush();
  scrub_outline(sketch_, drop_);
  sketch_.records.settle();
  std::ranges::sort(identities_);
  for (const auto& [identity, piece] : identities_) {
    const std::size_t known = sketch_.shards.size();
    Shard& shard = sketch_.shards.try_emplace(sketch_.shards.end(), identity, std::move(*piece))->second;
    if (sketch_.shards.size() == known) shard.add_piece(*piece);  // it was not moved
  }
  return {std::move(sketch_), take_findings(), scanner_.dtd_files()};
}

}  // namespace statsreduce
