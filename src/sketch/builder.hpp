#pragma once

#include <vector>

#include "sketch/field_counter.hpp"
#include "sketch/node_sampler.hpp"
#include "sketch/outliner.hpp"

namespace statsreduce {

/// One thread's pass that makes a full sketch: the outline, the fields' facts and both samples.
class SketchBuilder final : public Outliner {
 public:
  explicit SketchBuilder(const SiteReading& reading);

 private:
  void walk(Tokenizer& tokenizer) override;
  void prepare(Step& step) override;
  void consume(const Unit& unit) override;
  void consume_rows(std::span<const TapeRow> rows) override;
  void on_start(std::uint64_t offset) override;
  void on_leaf(std::uint64_t input, std::uint64_t offset) override;
  void on_batch(std::uint64_t bytes) override;
  void on_release(std::size_t tokens) override { nodes_.tape_released(tokens); }
  void on_finish() override { nodes_.finish(scanner_.position()); }
  void on_flush(const std::function<PathNode&(Path&)>& node_of) override;
  [[nodiscard]] bool wants_flush() const override { return counters_.is_full(); }

  void weigh(const Unit& unit, std::uint64_t key);
  void weigh_paths(const Unit& unit, std::span<const Token> tokens);
  void offer(const Unit& unit, double key);

  Features& features_;
  Feature& uniform_;
  Feature& elements_;
  FieldCounters counters_;
  NodeSampler nodes_;
  std::vector<Feature*> weighted_;
  std::vector<Admission> admitted_;
  std::vector<Step*> steps_taken_;
  std::uint64_t paths_weighed_ = 0;
};

}  // namespace statsreduce
