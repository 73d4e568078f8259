#include "cluster/worker.hpp"

#include "base/clock.hpp"
#include "sketch/outliner.hpp"

namespace statsreduce {
namespace {

/// With `--keep-going`, a smaller input is tried before it is read, which is cheaper than a sketch of its own.
constexpr double kWorthOwnSketch = 64 << 20;
constexpr double kLongRead = 4e9;  // some seconds

Span span_of(const Piece& piece, const std::optional<Cut>& end) {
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

void accumulate(std::optional<Partial>& into, Partial&& other) {
  if (into) {
    merge(*into, std::move(other));
  } else {
    into = std::move(other);
  }
}

Worker::Worker(const Job& job, const SiteReading& reading, const Checkpoint* checkpoint, Meter& meter)
    : job_(job), reading_(reading), checkpoint_(checkpoint), meter_(meter) {}

void Worker::read(Piece piece) {
  piece.meter = &meter_;
  const Input& input = *piece.input;
  meter_.file = input.path.c_str();
  const bool whole = piece.start == nullptr && piece.later.empty();
  if (checkpoint_ != nullptr && input.regular && input.bytes > job_.least_piece && can_cut(input.path)) {
    piece.pause = [this] { return checkpoint_is_due(); };
  }
  // What is finished must not wait, unstored, behind a long input that cannot pause.
  if (checkpoint_ != nullptr && !piece.pause && (!input.regular || input.cost() > kLongRead)) finish();
  const bool may_fail = job_.keep_going && !(whole && input.regular && !piece.pause && input.cost() < kWorthOwnSketch &&
                                             is_readable(piece));
  for (Cut resume;;) {
    const std::optional<Cut> end = may_fail || piece.start != nullptr ? read_doubtful(piece) : read_certain(piece);
    if (checkpoint_is_due()) finish();
    if (!end || std::ranges::find(piece.later, *end) != piece.later.end()) return;
    piece.start = &(resume = *end);  // it paused
    while (!piece.later.empty() && piece.later.front().offset <= resume.offset) piece.later = piece.later.subspan(1);
  }
}

std::optional<Cut> Worker::read_certain(const Piece& piece) {
  if (!reader_) reader_ = job_.make_reader(reading_);
  std::optional<Cut> end = read_unchanged(*reader_, piece);
  if (checkpoint_ != nullptr) spans_.push_back(span_of(piece, end));
  if (end || !piece.later.empty()) certain_spans.push_back(span_of(piece, end));
  return end;
}

std::optional<Cut> Worker::read_doubtful(const Piece& piece) {
  const std::unique_ptr<PieceReader> reader = job_.make_reader(reading_);
  std::optional<Cut> end;
  try {
    end = read_unchanged(*reader, piece);
  } catch (const Error& error) {
    Span& failed = doubtful.emplace_back(DoubtfulResult{span_of(piece, end), {}}).span;
    failed.error = error.what();
    failed.fault = static_cast<std::uint8_t>(error.fault());
    return std::nullopt;
  }
  const DoubtfulResult& read = doubtful.emplace_back(DoubtfulResult{span_of(piece, end), reader->take()});
  store(read.result, {read.span});
  // Spans that follow each other stand or fall together, so a long piece with many pauses holds one result.
  if (doubtful.size() > 1 && piece.start != nullptr) {
    DoubtfulResult& before = doubtful.end()[-2];
    if (before.span.input == read.span.input && before.span.to == read.span.from && paused_) {
      before.span.to = read.span.to;
      merge(before.result, std::move(doubtful.back().result));
      doubtful.pop_back();
    }
  }
  paused_ = end && std::ranges::find(piece.later, *end) == piece.later.end();
  if (job_.keep_going && doubtful.back().span.from.offset == 0 && !end) {  // a whole input, which proved sound
    if (!piece.later.empty() || piece.start != nullptr) certain_spans.push_back(doubtful.back().span);
    accumulate(certain, std::move(doubtful.back().result));
    doubtful.pop_back();
  }
  return end;
}

bool Worker::is_readable(const Piece& piece) const {
  try {
    Outliner(reading_).read({piece.input});
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool Worker::checkpoint_is_due() const {
  return checkpoint_ != nullptr &&
         (requests_served_ != checkpoint_requests() || seconds_since(stored_at_) > job_.checkpoint_seconds);
}

void Worker::store(const Partial& result, const std::vector<Span>& spans) {
  if (checkpoint_ != nullptr) checkpoint_->store(result, spans);
}

void Worker::finish() {
  if (reader_) {
    Partial result = std::exchange(reader_, nullptr)->take();
    store(result, std::exchange(spans_, {}));
    accumulate(certain, std::move(result));
  }
  requests_served_ = checkpoint_requests();
  stored_at_ = std::chrono::steady_clock::now();
}

}  // namespace statsreduce
