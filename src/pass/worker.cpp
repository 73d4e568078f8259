#include "pass/worker.hpp"

#include "base/clock.hpp"

namespace statsreduce {
namespace {

/// With `--keep-going`, a smaller input is tried before it is read, which is cheaper than a result of its own.
constexpr double kWorthOwnResult = 64 << 20;
constexpr double kLongRead = 4e9;  // some seconds

ReadRange range_of(const Piece& piece, const std::optional<Cut>& end) {
  return {piece.input->canonical, piece.start != nullptr ? *piece.start : Cut{}, end.value_or(Cut{}), {}, 0};
}

std::optional<Cut> read_unchanged(PieceReader& reader, const Piece& piece) {
  std::optional<Cut> end;
  try {
    end = reader.read(piece);
  } catch (const Error&) {
    check_unchanged(*piece.input);  // which is then the true cause
    throw;
  }
  check_unchanged(*piece.input);
  return end;
}

}  // namespace

void Worker::read(Piece piece) {
  piece.meter = &work_.meter;
  const Input& input = *piece.input;
  work_.meter.progress.file = input.path.c_str();
  const bool whole = piece.start == nullptr && piece.later.empty();
  if (work_.checkpoint != nullptr && input.regular && input.bytes > work_.policy.least_piece && can_cut(input.path)) {
    piece.pause = [this] { return checkpoint_is_due(); };
  }
  // What is finished must not wait, unstored, behind a long input that cannot pause.
  if (work_.checkpoint != nullptr && !piece.pause && (!input.regular || input.cost() > kLongRead)) finish();
  const bool cheap_to_try = whole && input.regular && !piece.pause && input.cost() < kWorthOwnResult;
  const bool may_fail = work_.policy.keep_going && !(cheap_to_try && is_readable(piece));
  for (Cut resume;;) {
    const std::optional<Cut> end = may_fail || piece.start != nullptr ? read_doubtful(piece) : read_certain(piece);
    if (checkpoint_is_due()) finish();
    if (!end || std::ranges::find(piece.later, *end) != piece.later.end()) return;
    resume = *end;  // it paused
    piece.start = &resume;
    while (!piece.later.empty() && piece.later.front().offset <= resume.offset) piece.later = piece.later.subspan(1);
  }
}

std::optional<Cut> Worker::read_certain(const Piece& piece) {
  if (!reader_) reader_ = work_.pass.make_reader(work_.settings);
  std::optional<Cut> end = read_unchanged(*reader_, piece);
  if (work_.checkpoint != nullptr) ranges_.push_back(range_of(piece, end));
  if (end || !piece.later.empty()) certain_ranges.push_back(range_of(piece, end));
  return end;
}

std::optional<Cut> Worker::read_doubtful(const Piece& piece) {
  const std::unique_ptr<PieceReader> reader = work_.pass.make_reader(work_.settings);
  std::optional<Cut> end;
  try {
    end = read_unchanged(*reader, piece);
  } catch (const Error& error) {
    ReadRange& failed = doubtful.emplace_back(DoubtfulResult{range_of(piece, end), {}}).range;
    failed.error = error.what();
    failed.fault = static_cast<std::uint8_t>(error.fault());
    return std::nullopt;
  }
  const DoubtfulResult& read =
      doubtful.emplace_back(DoubtfulResult{range_of(piece, end), take_and_store(*reader, {range_of(piece, end)})});
  // Ranges that follow each other stand or fall together, so a long piece with many pauses holds one result.
  if (doubtful.size() > 1 && piece.start != nullptr) {
    DoubtfulResult& before = doubtful.end()[-2];
    if (before.range.input == read.range.input && before.range.to == read.range.from && paused_) {
      before.range.to = read.range.to;
      accumulate(before.result, std::move(doubtful.back().result));
      doubtful.pop_back();
    }
  }
  paused_ = end && std::ranges::find(piece.later, *end) == piece.later.end();
  if (work_.policy.keep_going && doubtful.back().range.from.offset == 0 && !end) {  // a whole input, which proved sound
    if (!piece.later.empty() || piece.start != nullptr) certain_ranges.push_back(doubtful.back().range);
    accumulate(certain, std::move(doubtful.back().result));
    doubtful.pop_back();
  }
  return end;
}

bool Worker::is_readable(const Piece& piece) const {
  try {
    const MakeReader& make = work_.pass.make_checker ? work_.pass.make_checker : work_.pass.make_reader;
    make(work_.settings)->read({piece.input});
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool Worker::checkpoint_is_due() const {
  return work_.checkpoint != nullptr && (requests_served_ != work_.meter.progress.checkpoint_requests ||
                                         seconds_since(stored_at_) > work_.policy.checkpoint_seconds);
}

Partial Worker::take_and_store(PieceReader& reader, const std::vector<ReadRange>& ranges) const {
  const DtdFiles dtd_files = reader.dtd_files();
  Partial result = reader.take();
  if (work_.checkpoint != nullptr) work_.checkpoint->store(*result, ranges, dtd_files);
  return result;
}

void Worker::finish() {
  if (reader_) accumulate(certain, take_and_store(*std::exchange(reader_, nullptr), std::exchange(ranges_, {})));
  requests_served_ = work_.meter.progress.checkpoint_requests;
  stored_at_ = std::chrono::steady_clock::now();
}

}  // namespace statsreduce
