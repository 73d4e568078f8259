#include "sketch/model/stratum.hpp"

#include "sketch/model/transpose.hpp"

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

std::shared_ptr<const SampleTable> Stratum::table(Level level, const Outline& outline, std::uint64_t seed,
                                                  unsigned threads, Keep keep) const {
  const std::lock_guard lock(tables_->mutex);
  std::shared_ptr<const SampleTable> table = tables_->made[level];
  if (!table) table = std::make_shared<SampleTable>(table_of(*sample_, level, outline, seed, threads));
  if (keep == Keep::yes) tables_->made[level] = table;
  return table;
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
