#include "extract/row_pass.hpp"

#include "base/fail.hpp"
#include "extract/cell_reader.hpp"
#include "outline/xml_pass.hpp"
#include "tree/streamed_batches.hpp"

namespace statsreduce {
namespace {

/// Makes one thread's segments.
class RowConsumer final : public StreamedBatches {
 public:
  RowConsumer(UnitReader& reader, const ExtractPlan& plan, const Outline& parents, RowTarget& target)
      : StreamedBatches(reader, parents, plan.projection()),
        plan_(plan),
        target_(target),
        converter_(plan.query.number_rule()) {
    converter_.log = findings_.conversions.data();
  }

  void begin_piece(const Piece& piece) {
    // Another reader took the inputs in between, which `--keep-going` may yet leave out.
    if (segment_ && piece.input_number != piece_.input_number + 1) end_segment(0);
    piece_ = piece;
    inclusions_ = 0;
    if (!segment_) begin_segment();
  }

  void end_piece(const std::optional<Cut>& end) {
    // An input that may be included must be free to move.
    if (piece_.ends_run || reader().settings().may_be_included) end_segment(end ? end->offset : 0);
  }

  /// Whether it counts depends on the piece before.
  void fail_piece(const Error& error) {
    segment_.reset();
    if (target_.in_order != nullptr) target_.in_order->end(piece_.run, 0, error);
  }

  Outlined<RowFindings> finish(Outline&& outline) {
    end_segment(0);
    return {std::move(outline), std::move(findings_)};
  }

 private:
  void begin_segment() {
    const SegmentStart start{reader().settings().site, piece_.input_number,
                             piece_.start != nullptr ? piece_.start->offset : 0, inclusions_};
    segment_ = {.start = start, .input_hash = hash_text(piece_.input->canonical), .rank = target_.rank};
    const auto quota = target_.quotas.find(start);
    most_rows_ = quota != target_.quotas.end() ? quota->second : target_.most_rows;
    maker_ = make_chunk_maker(plan_);
    if (target_.in_order != nullptr) target_.in_order->begin(piece_.run, start.offset, *piece_.meter);
  }

  void end_segment(std::uint64_t offset) {
    if (!segment_) return;
    hand_over_chunk(*segment_);
    findings_.segments.push_back(std::move(*segment_));
    segment_.reset();
    maker_.reset();
    if (target_.in_order != nullptr) target_.in_order->end(piece_.run, offset, std::nullopt);
  }

  void on_inclusion(std::uint64_t input, std::uint64_t /*offset*/) override {
    end_batch();
    if (segment_) segment_->followed_by = input;
    end_segment(0);
    ++inclusions_;
    begin_segment();
  }

  void on_batch(const Batch& batch) override {
    if (!segment_ || !segment_->error.message.empty() || segment_->rows == most_rows_) return;
    const auto place_of = [&](std::uint64_t offset) {
      return fmt::format("{}:{}", batch.shard->name, reader().scanner().line_of(offset));
    };
    try {
      const std::uint64_t rows =
          add_or_locate_error(plan_, *maker_, batch, converter_, most_rows_ - segment_->rows, place_of);
      segment_->rows += rows;
      target_.rows += rows;
    } catch (const Error& error) {
      if (target_.in_order != nullptr) throw;
      // It is no fault of the input, which `--keep-going` would leave out.
      segment_->error = {error.what(), static_cast<std::uint8_t>(error.fault())};
    }
    if (maker_->is_full()) hand_over_chunk(*segment_);
  }

  void hand_over_chunk(Segment& segment) {
    Chunk chunk = maker_->take(findings_.notes);
    if (target_.in_order != nullptr) return target_.in_order->add(piece_.run, std::move(chunk), *piece_.meter);
    try {
      segment.chunks.push_back(target_.spool.put(chunk));
    } catch (const Error& error) {
      throw PassStopped{error};
    }
  }

  const ExtractPlan& plan_;
  RowTarget& target_;
  Converter converter_;
  RowFindings findings_;
  Piece piece_;
  std::uint64_t inclusions_ = 0;  ///< In this piece.
  std::optional<Segment> segment_;
  std::uint64_t most_rows_ = 0;
  std::unique_ptr<ChunkMaker> maker_;
};

class RowReader final : public PieceReader {
 public:
  RowReader(const PassSettings& settings, const ExtractPlan& plan, const Outline& parents, RowTarget& target)
      : units_(settings), rows_(units_, plan, parents, target), is_in_order_(target.in_order != nullptr) {}

  std::optional<Cut> read(const Piece& piece) override {
    rows_.begin_piece(piece);
    std::optional<Cut> end;
    try {
      end = units_.read(piece, rows_);
    } catch (const Error& error) {
      if (is_in_order_ && piece.start == nullptr) throw;  // which ends the pass anyway
      rows_.fail_piece(error);
      throw;
    }
    rows_.end_piece(end);
    return end;
  }

  Partial take() override { return box(rows_.finish(units_.take_outline())); }

 private:
  UnitReader units_;
  RowConsumer rows_;
  bool is_in_order_;
};

Projection projection_of_doubtful_columns(const ExtractPlan& plan) {
  Projection projection;
  const Projection::Selectors bases = projection.add(plan.query.base);
  for (const ColumnPlan& column : plan.columns) {
    if (column.may_have_several) projection.add(column.value, bases);
  }
  return projection;
}

class SeveralValuesFinder final : public StreamedBatches {
 public:
  SeveralValuesFinder(UnitReader& reader, const ExtractPlan& plan, const Outline& parents)
      : StreamedBatches(reader, parents, projection_of_doubtful_columns(plan)), plan_(plan) {}

  Outlined<SeveralValues> finish(Outline&& outline) { return {std::move(outline), std::move(found_)}; }

 private:
  void on_batch(const Batch& batch) override { found_.add(plan_, batch); }

  const ExtractPlan& plan_;
  SeveralValues found_;
};

}  // namespace

void RowFindings::merge(RowFindings&& other) {
  std::ranges::move(other.segments, std::back_inserter(segments));
  merge_logs(conversions, other.conversions);
  notes.merge(other.notes);
}

PassOf<Outlined<RowFindings>> row_pass(const ExtractPlan& plan, const Outline& parents, RowTarget& target) {
  const auto make_reader = [&](const PassSettings& settings) {
    return std::make_unique<RowReader>(settings, plan, parents, target);
  };
  return {{make_reader, make_outline_reader, std::nullopt}};
}

void SeveralValues::add(const ExtractPlan& plan, const Batch& batch) {
  by_column.resize(plan.columns.size());
  NumberRule lenient = plan.query.number_rule();
  lenient.skip_non_numeric = true;  // the pass that writes the rows will say what is wrong, and where
  Converter converter(lenient);
  try {
    CellReader reader(plan, batch, converter, UINT64_MAX);
    for (std::size_t i = 0; i < plan.columns.size() && reader.size() > 0; ++i) {
      if (!plan.columns[i].may_have_several || by_column[i] != 0) continue;
      by_column[i] =
          std::ranges::any_of(reader.read(plan.columns[i]).values.rows, [](Slice row) { return row.size() > 1; });
    }
  } catch (const Error&) {  // likewise
    return;
  }
}

void SeveralValues::merge(SeveralValues&& other) {
  by_column.resize(std::max(by_column.size(), other.by_column.size()));
  for (std::size_t i = 0; i < other.by_column.size(); ++i) by_column[i] |= other.by_column[i];
}

void SeveralValues::settle(ExtractPlan& plan) const {
  for (std::size_t i = 0; i < by_column.size(); ++i) plan.columns[i].named.type.is_list |= by_column[i] != 0;
}

PassOf<Outlined<SeveralValues>> several_values_pass(const ExtractPlan& plan, const Outline& parents) {
  return xml_pass<SeveralValuesFinder>(std::cref(plan), std::cref(parents));
}

}  // namespace statsreduce
