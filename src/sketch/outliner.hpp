#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <unordered_map>

#include "scan/splitter.hpp"
#include "sketch/dropped.hpp"
#include "sketch/pass.hpp"

namespace statsreduce {

/// Reads pieces into the outline of a sketch: its shards, leaves and exact path counts. Each kind of pass derives
/// from it, and does its own work on the units.
class Outliner : public PieceReader, protected UnitSink, protected ValueObserver {
 public:
  explicit Outliner(const SiteReading& reading);

  std::optional<Cut> read(const Piece& piece) final;
  Partial take() final;

 protected:
  virtual void consume(const Unit& /*unit*/) {}
  /// Consumes each as a unit, unless a pass can tell more quickly which it needs.
  virtual void consume_rows(std::span<const TapeRow> rows);
  void on_leaf(std::uint64_t input, std::uint64_t offset) override;
  virtual void on_start(std::uint64_t /*offset*/) {}
  /// The tape has been split, and `bytes` of input were passed.
  virtual void on_batch(std::uint64_t /*bytes*/) {}
  virtual void on_release(std::size_t /*tokens*/) {}
  virtual void on_finish() {}
  virtual std::unique_ptr<Findings> take_findings() { return nullptr; }
  /// The automaton is about to forget its paths and steps.
  virtual void on_flush(const std::function<PathNode&(Path&)>& /*node_of*/) {}
  [[nodiscard]] virtual bool wants_flush() const { return false; }

  [[nodiscard]] const Shard& shard() const { return shards_.back(); }

  /// The DTD of the current document, if it has one.
  [[nodiscard]] const Dtd* dtd() const { return scanner_.dtd().get(); }

  /// The id of the context of the innermost open container, or 0.
  [[nodiscard]] std::uint64_t context_id() const;

  /// Stores the open containers' contexts in the sketch, and returns the innermost's id.
  std::uint64_t store_contexts(bool above_leaf = false);

  /// XML that stands below `parent`, without the values that the sketch drops.
  std::string_view without_dropped(std::string_view xml, const Path& parent);

  const SiteReading& reading_;
  SketchData sketch_;
  DropRule drop_;
  Automaton automaton_;
  Scanner scanner_;
  Splitter splitter_;
  std::uint64_t shard_ = 0;  ///< The identity of the shard being read.
  std::uint64_t input_ = 0;

 private:
  std::optional<Cut> read_member(Member& member, const Piece& piece);
  void open(Member& member, const Piece& piece);
  [[nodiscard]] std::uint64_t identity_of(const Input& input, const Member& member, std::string_view head) const;
  void on_unit(const Unit& unit) final;
  void on_rows(std::span<const TapeRow> rows) final;
  void flush();

  /// They join the sketch at the end and in order, which for a million files is far faster than one by one.
  std::deque<Shard> shards_;
  std::vector<std::pair<std::uint64_t, Shard*>> identities_;
  std::string rewritten_;
};

}  // namespace statsreduce
