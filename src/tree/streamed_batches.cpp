#include "tree/streamed_batches.hpp"

namespace statsreduce {

StreamedBatches::StreamedBatches(UnitReader& reader, const Outline& parents, Projection projection)
    : reader_(reader), parents_(parents), projection_(std::move(projection)) {
  reader.observe_fields(shredder_);
}

void StreamedBatches::go_under_containers() {
  const Shard& shard = reader_.shard();
  if (builder_.takes(reader_.context_id(), &shard)) return;
  end_batch();
  const std::span<const Container> containers = reader_.splitter().containers();
  containers_.resize(containers.size());
  for (std::size_t i = 0; i < containers.size(); ++i) {
    BatchBuilder::PlacedAncestor& above = containers_[i];
    const std::uint64_t context = reader_.context_id(containers[i]);
    if (above.ancestor.context != context && projection_.reads_lines())
      above.line = reader_.scanner().line_of(containers[i].offset);
    above.ancestor = {context, containers[i].context, &shard};
    above.offset = containers[i].offset;
  }
  std::vector<BatchBuilder::PlacedAncestor> ancestors;
  for (const Ancestor& ancestor : parents_.ancestors_of_input(shard.input)) ancestors.push_back({ancestor});
  ancestors.insert(ancestors.end(), containers_.begin(), containers_.end());
  builder_.go_under(reader_.context_id(), &shard, ancestors);
}

void StreamedBatches::on_unit(const Unit& unit) {
  if (unit.kind == UnitKind::text) return;
  go_under_containers();
  if (unit.kind == UnitKind::container || unit.leading_rank > 0) {
    builder_.add_from_context(unit.leading_rank, unit.offset, 1);
  } else {
    waiting_.push_back({unit.first, unit.last});
    offsets_.push_back(unit.offset);
  }
}

void StreamedBatches::on_small_records(std::span<const SmallRecord> records, const Splitter& /*splitter*/) {
  go_under_containers();
  const std::span<const Token> tape = reader_.scanner().tape();
  const std::uint64_t window = reader_.scanner().window_offset();
  const std::size_t before = waiting_.size();
  waiting_.resize(before + records.size());
  offsets_.resize(before + records.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    waiting_[before + i].first = records[i].first(tape);
    waiting_[before + i].last = records[i].last(tape);
    offsets_[before + i] = window + records[i].begin;
  }
}

void StreamedBatches::on_batch_end(std::uint64_t /*bytes*/, std::size_t /*tokens*/) { end_batch(); }

void StreamedBatches::end_batch() {
  Batch& batch = builder_.batch;
  const Scanner& scanner = reader_.scanner();
  const char* const window = scanner.window().data();
  if (!waiting_.empty()) {
    for (std::size_t i = 0; i < waiting_.size(); ++i)
      waiting_[i].start = window + (offsets_[i] - scanner.window_offset());
    const std::uint64_t line = projection_.reads_lines() ? scanner.line_of(offsets_[0]) : 0;
    batch.tree.set_origin({0, batch.shard, waiting_[0].start, offsets_[0], line});
    NodeId begin = batch.tree.size();
    shredder_.add(batch.tree, scanner.tape(), window, waiting_);
    for (std::size_t i = 0; i < waiting_.size(); ++i)
      builder_.add_record(std::exchange(begin, waiting_[i].end), waiting_[i].end, offsets_[i], 1);
    waiting_.clear();
    offsets_.clear();
  }
  if (!batch.units.empty()) on_batch(batch);
  builder_.clear();
  if (shredder_.has_many_names()) shredder_.forget_names();
}

}  // namespace statsreduce
