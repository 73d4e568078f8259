#include "base/exact_sum.hpp"

#include <limits>
#include <utility>

namespace statsreduce {
namespace {

constexpr int kSpareBits = std::numeric_limits<long double>::digits - std::numeric_limits<double>::digits;
static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold half of an Int128");

}  // namespace

void ExactSum::add(Number term) {
  if (const std::optional<Int128> integer = term.integer()) {
    add_integer(*integer);
  } else {
    add_part(term.real());
  }
}

void ExactSum::add(Number term, std::uint64_t times) {
  const std::optional<Int128> integer = term.integer();
  if (Int128 product = 0; integer && !__builtin_mul_overflow(*integer, Int128{times}, &product))
    return add_integer(product);
  // A few bits of `times` at once, so that no product is rounded.
  constexpr int bits = std::min(kSpareBits, 32);
  constexpr std::uint64_t base = std::uint64_t{1} << bits;
  long double scaled = term.real();
  for (; times > 0; times /= base) {
    add_part(scaled * static_cast<long double>(times % base));
    scaled *= base;
  }
}

void ExactSum::merge(const ExactSum& other) {
  add_integer(other.integers_);
  for (const long double part : other.parts_) add_part(part);
}

void ExactSum::add_integer(Int128 term) {
  if (Int128 sum = 0; !__builtin_add_overflow(integers_, term, &sum)) {
    integers_ = sum;
    return;
  }
  add_part(static_cast<long double>(static_cast<std::uint64_t>(term)));
  add_part(static_cast<long double>(static_cast<std::int64_t>(term >> 64)) * 0x1p64L);
}

void ExactSum::add_part(long double term) {
  std::size_t kept = 0;
  for (const long double part : parts_) {
    // Knuth's two-sum: `lost` is exactly what rounding took from `sum`.
    const long double sum = term + part;
    const long double of_part = sum - term;
    const long double lost = (term - (sum - of_part)) + (part - of_part);
    if (lost != 0) parts_[kept++] = lost;
    term = sum;
  }
  parts_.resize(kept + 1);
  parts_.back() = term;
}

/// Rounded to odd: if anything is left over, the last bit is set. Unlike the parts, that depends only on the sum, and
/// it makes a second rounding, to a double, right.
long double ExactSum::total() const {
  ExactSum all;
  all.parts_ = parts_;
  all.add_part(static_cast<long double>(static_cast<std::uint64_t>(integers_)));
  all.add_part(static_cast<long double>(static_cast<std::int64_t>(integers_ >> 64)) * 0x1p64L);
  long double sum = 0;
  for (auto part = all.parts_.rbegin(); part != all.parts_.rend(); ++part) {
    const long double before = std::exchange(sum, sum + *part);
    const long double lost = *part - (sum - before);
    if (lost == 0) continue;
    const long double beside = std::nextafter(sum, lost * HUGE_VALL);
    const bool is_even = std::fmod(sum / (beside - sum), 2.0L) == 0;
    return is_even ? beside : sum;
  }
  return sum;
}

Number ExactSum::value() const {
  if (parts_.empty()) return Number::of_integer(integers_);
  const long double sum = total();
  if (std::abs(sum) <= std::numeric_limits<double>::max()) return static_cast<double>(sum);
  return sum > 0 ? HUGE_VAL : -HUGE_VAL;
}

Number ExactSum::mean(double count) const {
  const Number sum = value();
  return std::isfinite(sum.real()) ? sum / count : Number(static_cast<double>(total() / count));
}

}  // namespace statsreduce
