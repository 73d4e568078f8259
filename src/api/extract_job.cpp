#include "api/extract_job.hpp"

#include "api/parts_folder.hpp"
#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "extract/notes.hpp"
#include "outline/xml_pass.hpp"
#include "query/answer/exact.hpp"
#include "sketch/build/builder.hpp"
#include "sketch/format/file.hpp"

namespace statsreduce {
namespace {

constexpr std::uint64_t kAll = UINT64_MAX;
/// With a limit, the columns come from the part that holds the rows, and from at least this much.
constexpr std::uint64_t kLeastSurveyed = 64 << 20;

/// Adds the paths at or below `id` that `known` lacks.
void add_unknown_paths(const PathIndex& index, PathId id, const PathNode* known, std::vector<std::string>& paths) {
  if (known == nullptr) {
    if (!is_namespace_declaration(index[id].name)) paths.push_back(index.text(id));
    return;
  }
  for (PathId child = id + 1; child < index[id].end; child = index[child].end)
    add_unknown_paths(index, child, known->find(index[child].name), paths);
}

const PathNode* same_path_in(const PathNode& summary, const PathIndex& index, PathId id) {
  if (id == 0) return &summary;
  const PathNode* parent = same_path_in(summary, index, index[id].parent);
  return parent != nullptr ? parent->find(index[id].name) : nullptr;
}

void refuse_fields_without_column(const Reach& reach, const Outline& schema) {
  std::vector<std::string> paths;
  for (const Place& base : reach.base.places)
    add_unknown_paths(reach.index, base.path, same_path_in(schema.summary, reach.index, base.path), paths);
  if (paths.empty()) return;
  fail(Fault::usage,
       "the data has {}, for which the schema has no column. Leave out --schema, or choose columns with --select",
       printable(paths.front()));
}

}  // namespace

Outline read_schema(const std::string& path, Transport& transport) {
  Outline schema;
  agree(transport, [&] {
    if (transport.rank() == 0) schema = read_sketch(path);
  });
  broadcast(transport, schema);
  return schema;
}

ExtractJob::ExtractJob(OpenCollection& source, const Extraction& extraction, std::string spool_folder)
    : source_(source),
      transport_(source.transport()),
      asked_(extraction),
      spool_(std::move(spool_folder)),
      parents_(source.outline_parents()) {
  if (!asked_.schema.empty()) given_schema_ = read_schema(asked_.schema, transport_);
  make_plan();
}

void ExtractJob::make_plan() {
  const auto plan_with = [&](const Outline* summary, bool has_facts) {
    agree(transport_, [&] {
      plan_ = std::make_unique<ExtractPlan>(asked_, asked_.base.empty() ? main_record_of(*summary) : asked_.base);
      if (has_facts) plan_->use_summary(*summary);
    });
  };
  if (given_schema_) return plan_with(&*given_schema_, true);
  const bool needs_columns = asked_.select.empty() && asked_.format != RowFormat::xml;
  if (!source_.can_reread() && (asked_.base.empty() || needs_columns)) {
    throw AgreedError(
        Fault::usage,
        fmt::format("a pipe can be read only once, so nothing is known of it in time. Give {}, or --schema "
                    "with a sketch of such data",
                    needs_columns ? "--base and --select" : "--base"));
  }
  const bool wants_facts = wants_summary(asked_) && source_.can_reread();
  if (!wants_facts && !asked_.base.empty()) return plan_with(nullptr, false);

  std::uint64_t bytes = asked_.limit && is_one_reader() ? kLeastSurveyed : kAll;
  Outline summary = summarise(wants_facts, bytes);
  if (wants_facts && summary.input_bytes() >= bytes) {
    bytes = std::max(bytes, bytes_for_limit(asked_.base.empty() ? main_record_of(summary) : asked_.base));
    if (bytes > summary.input_bytes()) summary = summarise(true, bytes);
  }
  plan_with(&summary, wants_facts);
  if (wants_facts && summary.input_bytes() >= bytes) {
    plan_->notes.push_back(fmt::format("With --limit, the columns and their types are those of the first {}.",
                                       format_bytes(static_cast<double>(summary.input_bytes()))));
  }
  find_lists(bytes);
}

Outline ExtractJob::summarise(bool facts, std::uint64_t bytes) {
  const Job job = job_for_first(bytes);
  Outline outline = source_.run_quietly(facts ? summary_pass() : outline_pass(), job).value_or(Outline());
  broadcast(transport_, outline);
  return outline;
}

/// Reads up to the last row that is wanted, with a column that needs no type.
std::uint64_t ExtractJob::bytes_for_limit(const std::string& base) {
  Extraction counting = asked_;
  counting.select = {"1"};
  counting.format = RowFormat::csv;
  const ExtractPlan plan(counting, base);
  const std::unique_ptr<ChunkFile> nowhere = make_chunk_file(plan, [](std::string_view) {});
  InOrder in_order(*nowhere, spool_, 1);
  return read_rows(plan, &in_order).bytes_read;
}

/// The summary does not know whether a key comes twice in one element.
void ExtractJob::find_lists(std::uint64_t bytes) {
  if (std::ranges::none_of(plan_->columns, &ColumnPlan::may_have_several)) return;
  Job job = job_for_first(bytes);
  job.settings.rule = source_.widened(job.settings.rule, plan_->query);
  SeveralValues several;
  if (auto result = source_.run_quietly(several_values_pass(*plan_, parents_), job))
    several = std::move(result->findings);
  broadcast(transport_, several);
  several.settle(*plan_);
}

bool ExtractJob::can_stop_early() const { return source_.roster.sites.size() == 1 && !source_.options.keep_going; }

/// Then the order of the rows is known as they come.
bool ExtractJob::is_one_reader() const { return transport_.size() == 1 && can_stop_early(); }

Job ExtractJob::job_in_order() const {
  Job job = source_.job;
  job.policy.in_order = true;
  job.policy.one_thread = asked_.limit.has_value();
  return job;
}

Job ExtractJob::job_for_first(std::uint64_t bytes) const {
  if (bytes == kAll) return source_.job;
  Job job = job_in_order();
  job.settings.has_enough = [bytes](std::uint64_t read) { return read >= bytes; };
  return job;
}

ExtractJob::Rows ExtractJob::read_rows(const ExtractPlan& plan, InOrder* in_order) {
  const std::uint64_t limit = asked_.limit.value_or(UINT64_MAX);
  RowTarget target{spool_, in_order, transport_.rank(), limit};
  Rows rows = run_row_pass(plan, target);
  if (rows.count <= limit) return rows;
  // Rows that are encoded cannot be cut, so a second pass gives each segment its part of the limit.
  RowTarget second{spool_, nullptr, transport_.rank(), 0};
  std::uint64_t left = limit;
  for (const Segment& segment : rows.segments) {
    second.quotas[segment.start] = std::min(left, segment.rows);
    left -= std::min(left, segment.rows);
  }
  return run_row_pass(plan, second);
}

ExtractJob::Rows ExtractJob::run_row_pass(const ExtractPlan& plan, RowTarget& target) {
  Job job = job_in_order();
  job.settings.rule = source_.widened(job.settings.rule, plan.query);
  // Each column costs something for each batch, whatever its rows.
  job.settings.scan.batch_bytes *= std::clamp<std::size_t>(plan.columns.size() / 12, 1, 8);
  job.policy.few_cuts = plan.projection().reads_lines();
  std::uint64_t wanted = target.most_rows;
  for (const auto& [start, quota] : target.quotas) wanted += quota;
  bool stopped_early = false;
  if (asked_.limit && can_stop_early()) {
    job.settings.has_enough = [&](std::uint64_t read) { return stopped_early = read > 0 && target.rows >= wanted; };
  }
  std::optional<Outlined<RowFindings>> result;
  try {
    const PassOf<Outlined<RowFindings>> pass = row_pass(plan, parents_, target);
    result = &plan == plan_.get() ? source_.run(pass, job) : source_.run_quietly(pass, job);
  } catch (const PassStopped& stopped) {
    throw stopped.error;
  }
  const std::vector<int> stopped = gather(transport_, stopped_early ? 1 : 0);
  Rows rows;
  agree(transport_, [&] {
    if (!result) return;
    rows.notes = std::move(result->findings.notes);
    rows.bytes_read = result->input_bytes();
    rows.segments = in_document_order(std::move(result->findings.segments));
    for (const Segment& segment : rows.segments) {
      if (rows.count + segment.rows < wanted) segment.error.rethrow();
      rows.count += segment.rows;
    }
    judge(plan, *result, std::ranges::count(stopped, 1) > 0, rows.notes);
  });
  broadcast(transport_, rows.segments, rows.count);
  return rows;
}

/// Only the outline of the whole pass shows whether each row had all that it needed on the tree.
void ExtractJob::judge(const ExtractPlan& plan, const Outlined<RowFindings>& result, bool stopped_early,
                       Notes& notes) const {
  const PathIndex paths(result.summary);
  const bool has_unseen_paths = stopped_early || given_schema_ || asked_.select.empty();
  const Reach reach = reach_of_pass(plan.query, result, paths, source_.sketch_options.record, has_unseen_paths);
  if (reach.base.places.empty() && !stopped_early) std::ignore = reach_of_pass(plan.query, result, paths, "", false);
  if (given_schema_ && asked_.select.empty() && asked_.format != RowFormat::xml)
    refuse_fields_without_column(reach, *given_schema_);
  note_reading(plan, result.findings.conversions[0], reach, !stopped_early, notes);
}

Extracted ExtractJob::conclude(Rows& rows) {
  for (Notes& notes : gather(transport_, std::exchange(rows.notes, {}))) rows.notes.merge(notes);
  return transport_.rank() == 0 ? outcome_of(*plan_, rows.count, rows.notes) : Extracted();
}

Extracted ExtractJob::write_one_file(const ChunkFile::Write& write) {
  const std::unique_ptr<ChunkFile> file = make_chunk_file(*plan_, write);
  InOrder in_order(*file, spool_, source_.roster.ranks.front().threads);
  Rows rows = read_rows(*plan_, is_one_reader() ? &in_order : nullptr);
  const std::size_t rank = transport_.rank();
  for (const Segment& segment : rows.segments) {
    if (rank != 0 && rank != segment.rank) continue;
    for (const Spooled& place : segment.chunks) {
      Chunk chunk;
      if (rank == segment.rank) chunk = spool_.take(place);
      if (rank != 0) {
        transport_.send(0, 0, to_wire(chunk));
        transport_.flush();
        continue;
      }
      if (segment.rank != 0) from_wire(transport_.receive(segment.rank, 0), chunk);
      file->append(chunk);
    }
  }
  if (rank == 0) file->finish(rows.notes);
  return conclude(rows);
}

Extracted ExtractJob::write_parts(const std::string& folder) {
  Rows rows = read_rows(*plan_, nullptr);
  // A part is all that one rank has in a row. With no rows at all there is still one, for the columns.
  std::vector<std::vector<const Segment*>> parts;
  for (const Segment& segment : rows.segments) {
    if (segment.rows == 0) continue;
    if (parts.empty() || parts.back().back()->rank != segment.rank) parts.emplace_back();
    parts.back().push_back(&segment);
  }
  if (parts.empty()) parts.push_back({rows.segments.data()});
  PartsFolder output(folder, transport_);
  agree(transport_, [&] {
    for (std::size_t number = 0; number < parts.size(); ++number) {
      if (parts[number].front()->rank != transport_.rank()) continue;
      OutputFile part(output.path_of_part(number, parts.size(), asked_.format));
      const std::unique_ptr<ChunkFile> file =
          make_chunk_file(*plan_, [&](std::string_view bytes) { part.write(bytes); });
      for (const Segment* segment : parts[number]) {
        for (const Spooled& place : segment->chunks) file->append(spool_.take(place));
      }
      file->finish(rows.notes);
      part.commit();
    }
  });
  output.commit();
  return conclude(rows);
}

}  // namespace statsreduce
