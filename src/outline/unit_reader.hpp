#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "base/hash.hpp"
#include "outline/dropped.hpp"
#include "outline/outline.hpp"
#include "pass/piece.hpp"
#include "scan/splitter.hpp"

namespace statsreduce {

/// The summary's node for a path of the scanner.
using NodeOfPath = std::function<PathNode&(Path&)>;

/// Counts the values of fields in the scanner's loop, for the summary. This one counts none.
class FieldObserver : public ValueObserver {
 public:
  /// Moves its counts to the summary. The scanner then forgets most paths and transitions, and prepares the rest anew.
  virtual void flush(const NodeOfPath& /*node_of*/) {}
  /// Whether it tells the summary which paths repeat. If not, any may.
  [[nodiscard]] virtual bool finds_repeats() const { return false; }
  /// Whether it holds so much that it should be flushed.
  [[nodiscard]] virtual bool is_full() const { return false; }
};

/// What a pass does with units. The calls of one shard, or of one piece of it, come in this order:
///
///   on_shard_begin ( (on_unit | on_small_records | on_inclusion | on_container_end)* on_batch_end )* on_shard_end
class UnitConsumer : public UnitSink {
 public:
  virtual void on_shard_begin(std::uint64_t /*offset*/) {}
  /// `bytes` of input were scanned. After this call, the first `tokens` leave the tape.
  virtual void on_batch_end(std::uint64_t /*bytes*/, std::size_t /*tokens*/) {}
  virtual void on_shard_end() {}
};

/// Turns pieces into units, a batch at a time: scan it, split it, release it. It keeps the outline as it goes.
class UnitReader {
 public:
  explicit UnitReader(const PassSettings& settings);

  // Both only before the first piece.
  void observe_fields(FieldObserver& observer);
  /// Keeps dropped values out of the outline's contexts and identities. The rule must outlive this.
  void keep_out(const DropRule& drop) { drop_ = &drop; }

  /// Returns the cut at which it ended, or nothing if it read to the end of the input.
  std::optional<Cut> read(const Piece& piece, UnitConsumer& consumer);
  /// Ends the reader's life.
  Outline take_outline();

  // Where it is, for the consumer.
  [[nodiscard]] const PassSettings& settings() const { return settings_; }
  [[nodiscard]] const Scanner& scanner() const { return scanner_; }
  [[nodiscard]] const Splitter& splitter() const { return splitter_; }
  [[nodiscard]] const Shard& shard() const { return shards_.back(); }
  [[nodiscard]] std::uint64_t shard_id() const { return shard_id_; }
  /// Of the current document, if it has one.
  [[nodiscard]] const Dtd* dtd() const { return scanner_.dtd().get(); }
  [[nodiscard]] std::uint64_t context_id(const Container& container) const {
    return combine(shard_id_, container.offset);
  }
  /// Of the innermost open container, or 0.
  [[nodiscard]] std::uint64_t context_id() const;

  /// Adds the contexts of some nested containers of this shard, outermost first, and returns the innermost's id.
  std::uint64_t add_contexts(std::span<const Container> containers, Contexts& contexts);
  /// XML that stands below `parent`, without the dropped values. It is valid until the next call.
  std::string_view without_dropped(std::string_view xml, const Path& parent);

 private:
  std::optional<Cut> read_member(Member& member, const Piece& piece, UnitConsumer& consumer);
  void read_members(const Piece& piece, UnitConsumer& consumer, std::optional<Cut>& ended_at);
  [[nodiscard]] bool has_enough() const { return settings_.has_enough && settings_.has_enough(bytes_read_); }
  void open(Member& member, const Piece& piece);
  [[nodiscard]] std::uint64_t identity_of(const Input& input, const Member& member, std::string_view head) const;
  Scanner::Reached read_batch(std::uint64_t stop, UnitConsumer& consumer);
  void add_inclusion(const IncludeTag& tag);
  void close_shard(std::uint64_t begin);
  void flush();

  const PassSettings& settings_;
  Outline outline_;
  DropRule no_drop_;
  const DropRule* drop_ = &no_drop_;
  FieldObserver no_observer_;
  FieldObserver* observer_ = &no_observer_;
  Automaton automaton_;
  Scanner scanner_;
  Splitter splitter_;
  std::uint64_t shard_id_ = 0;
  std::uint64_t input_id_ = 0;
  std::uint64_t bytes_read_ = 0;

  /// They join the outline at the end and in order, which for a million files is far faster than one by one.
  std::deque<Shard> shards_;
  std::vector<std::pair<std::uint64_t, Shard*>> identities_;
  std::string rewritten_;
};

}  // namespace statsreduce
