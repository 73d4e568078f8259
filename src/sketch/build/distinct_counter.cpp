#include "sketch/build/distinct_counter.hpp"

namespace statsreduce {

void DistinctCounter::add_raw(std::string_view raw, Quoting quoting) {
  if (limit_ == 0) return;
  if (!is_long(raw)) return add_text(trim(is_short_and_plain(raw) ? raw : decode(raw, quoting, shared_->scratch_)));
  raw = trim(raw);
  if (const std::uint64_t hash = value_hash(within_cdata(raw).value_or(raw), seed_); hash < limit_)
    admit(hash, 1, raw, quoting);
}

std::span<DistinctSample::Field* const> DistinctCounter::fields() {
  if (!std::exchange(has_fields_, true)) {
    fields_[0] = shared_->sample_.field(ids_[0]);
    if (ids_[1].keyed) fields_[1] = shared_->sample_.field(ids_[1]);
  }
  return fields_;
}

void DistinctCounter::admit(std::uint64_t hash, std::uint64_t times, std::string_view as_written, Quoting quoting) {
  const auto style = [&] { return as_written.empty() ? SpellingStyle() : SpellingStyle(as_written, quoting); };
  limit_ = 0;
  for (DistinctSample::Field* field : fields()) {
    if (field == nullptr) continue;
    shared_->sample_.add(*field, hash, times, style);
    limit_ = std::max(limit_, field->threshold());
  }
}

void DistinctCounter::Shared::add_waiting() {
  const std::span<const Waiting> all(waiting_.data(), std::exchange(count_, 0));
  for (const auto& [hash, counter] : all) {
    for (const DistinctSample::Field* field : counter->fields_) {
      if (field != nullptr) field->prefetch(hash);
    }
  }
  for (const auto& [hash, counter] : all) {
    DistinctSample::Field* const only = counter->fields_[1] == nullptr ? counter->fields_[0] : nullptr;
    if (only == nullptr) {
      counter->admit(hash, 1, {}, Quoting::content);
      continue;
    }
    sample_.add(*only, hash, 1, [] { return SpellingStyle(); });
    counter->limit_ = only->threshold();
  }
}

void DistinctCounter::finish(std::uint64_t values) {
  if (shared_ == nullptr || values == 0) return;
  for (DistinctSample::Field* field : fields()) {
    if (field != nullptr) field->count(values);
  }
}

}  // namespace statsreduce
