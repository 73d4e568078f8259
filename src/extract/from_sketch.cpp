#include "extract/from_sketch.hpp"

#include "base/fail.hpp"
#include "extract/notes.hpp"
#include "extract/row_pass.hpp"
#include "query/answer/from_sketch.hpp"
#include "tree/sampled_batches.hpp"

namespace statsreduce {

Extracted extract_sample(const Extraction& extraction, const SketchData& sketch, const Outline& schema,
                         const ChunkFile::Write& write) {
  if (extraction.format == RowFormat::xml) fail(Fault::usage, "`statsreduce sample` writes a sketch's records as XML");
  ExtractPlan plan(extraction, extraction.base.empty() ? main_record_of(schema) : extraction.base);
  refuse_places(plan.query);
  plan.use_summary(schema);
  plan.has_weight = true;
  const PathIndex index(sketch.summary);
  const Reach reach = reach_of_records(plan.query, sketch, index);
  const Projection projection = plan.projection();
  const std::vector<SampledUnit> units = units_in_document_order(sketch);
  const auto for_each_batch = [&](const BatchVisitor& visit) {
    if (reach.evidence == Evidence::documents) return for_each_document(sketch, plan.query.reads_text_nodes(), visit);
    for_each_sampled_batch(sketch, units, projection, visit);
  };

  if (std::ranges::any_of(plan.columns, &ColumnPlan::may_have_several)) {
    SeveralValues several;
    for_each_batch([&](const Batch& batch) { several.add(plan, batch); });
    several.settle(plan);
  }

  const std::unique_ptr<ChunkMaker> maker = make_chunk_maker(plan);
  const std::unique_ptr<ChunkFile> file = make_chunk_file(plan, write);
  ConversionLog conversions;
  Converter converter(plan.query.number_rule());
  converter.log = &conversions;
  Notes notes;
  std::uint64_t rows = 0;
  for_each_batch([&](const Batch& batch) {
    if (rows == extraction.limit) return;
    const auto place_of = [&](std::uint64_t offset) {
      return fmt::format("{}, from byte {}", batch.shard->name, offset);
    };
    rows += add_or_locate_error(plan, *maker, batch, converter, extraction.limit.value_or(UINT64_MAX) - rows, place_of);
    if (maker->is_full()) file->append(maker->take(notes));
  });
  note_reading(plan, conversions, reach, sketch.is_whole(), notes);
  if (!sketch.is_whole())
    notes.insert("These are the rows of the sample. `weight` says how many rows each stands for.");
  for (const std::string& why : sketch.left_out) notes.insert(fmt::format("Left out: {}.", why));
  file->append(maker->take(notes));
  file->finish(notes);
  return outcome_of(plan, rows, notes);
}

}  // namespace statsreduce
