#include "sketch/model/stratum.hpp"

namespace statsreduce {

Stratum::Stratum(RecordSample sample) : sample_(std::move(sample)) { measure(); }

Stratum::Stratum(Stored stored)
    : extents_(stored.extents),
      sample_(std::move(stored.sample)),
      stored_features_(std::move(stored.features)),
      stored_contexts_(std::move(stored.contexts)) {
  tables_->made = std::move(stored.tables);
}

Level Stratum::level_for(Level level) const {
  // The copy has all units, which a condensed level of the same input may not.
  return extents_.whole.whole || !extents_[level].exists ? Level::whole : level;
}

std::shared_ptr<const SampleTable> Stratum::table(Level level, const TableSettings& settings) const {
  const std::lock_guard lock(tables_->mutex);
  if (!tables_->made[level]) {
    SampleTable table;
    table.vocabulary =
        make_blocks(*sample_, level, settings, [&](Block&& block) { table.blocks.push_back(std::move(block)); });
    tables_->made[level] = std::make_shared<const SampleTable>(std::move(table));
  }
  return tables_->made[level];
}

std::shared_ptr<const Vocabulary> Stratum::for_each_block(Level level, const TableSettings& settings,
                                                          const std::function<void(const Block&)>& visit) const {
  std::unique_lock lock(tables_->mutex);
  const std::shared_ptr<const SampleTable> made = tables_->made[level];
  lock.unlock();
  if (!made) return make_blocks(*sample_, level, settings, visit);
  std::ranges::for_each(made->blocks, visit);
  return made->vocabulary;
}

RecordSample& Stratum::sample_to_change() {
  RecordSample& sample = *sample_;
  stored_features_.reset();
  stored_contexts_.reset();
  return sample;
}

void Stratum::measure() {
  const RecordSample& sample = *sample_;
  tables_->made = {};
  for (const Level level : kLevels) {
    Extent& extent = extents_[level];
    extent = {sample.features().has_level(level), sample.is_whole(level), sample.kept(level).units().size()};
    for (const KeptUnit& unit : sample.kept(level).units()) extent.bytes += unit.cost;
  }
  if (sample.has_copy()) extents_.whole = {.units = sample.copy().units(), .bytes = sample.copy().bytes()};
}

}  // namespace statsreduce
