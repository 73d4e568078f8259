#include "base/exact_sum.hpp"

#include <array>
#include <bit>
#include <limits>
#include <utility>

namespace statsreduce {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold half of an Int128");

void add_part(std::vector<long double>& parts, long double term) {
  std::size_t kept = 0;
  for (const long double part : parts) {
    // Knuth's two-sum: `lost` is exactly what rounding took from `sum`.
    const long double sum = term + part;
    const long double of_part = sum - term;
    const long double lost = (term - (sum - of_part)) + (part - of_part);
    if (lost != 0) parts[kept++] = lost;
    term = sum;
  }
  parts.resize(kept + 1);
  parts.back() = term;
}

void add_halves(std::vector<long double>& parts, Int128 term) {
  add_part(parts, static_cast<long double>(static_cast<std::uint64_t>(term)));
  add_part(parts, static_cast<long double>(static_cast<std::int64_t>(term >> 64)) * 0x1p64L);
}

/// Two doubles of at most 27 bits each, whose products are therefore exact.
std::array<double, 2> halves_of(double number) {
  const auto upper = std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) >> 27 << 27);
  return {upper, number - upper};
}

}  // namespace

ExactSum::Rest& ExactSum::rest() {
  if (!rest_) rest_ = std::make_unique<Rest>();
  return *rest_;
}

void ExactSum::add_unusual(Number term) {
  if (const std::optional<Int128> integer = term.integer()) {
    add_integer(*integer);
  } else {
    add_part(rest().parts, term.real());
  }
}

void ExactSum::add(Number term, std::uint64_t times) {
  const std::optional<Int128> integer = term.integer();
  if (Int128 product = 0; integer && !__builtin_mul_overflow(*integer, Int128{times}, &product))
    return add_integer(product);
  add_multiple(term.real(), times);
}

/// `term` has at most 54 bits. A few bits of `times` at once, so that no product is rounded.
void ExactSum::add_multiple(long double term, std::uint64_t times) {
  constexpr std::uint64_t base = 1 << 10;
  for (; times > 0; times /= base) {
    add_part(rest().parts, term * static_cast<long double>(times % base));
    term *= base;
  }
}

void ExactSum::add_square(Number number, std::uint64_t times) {
  const std::optional<Int128> integer = number.integer();
  if (integer && times == 1 && std::abs(number.real()) < 0x1p26) return add(number.real() * number.real());
  const double rounded_away = integer ? static_cast<double>(*integer - static_cast<Int128>(number.real())) : 0;
  const auto [first, second] = halves_of(number.real());
  const auto [third, fourth] = halves_of(rounded_away);
  const std::array<long double, 4> pieces{first, second, third, fourth};
  for (const long double one : pieces) {
    for (const long double other : pieces) {
      if (one != 0 && other != 0) add_multiple(one * other, times);
    }
  }
}

void ExactSum::merge(const ExactSum& other) {
  add_fixed(other.whole_, other.fraction_);
  if (!other.rest_) return;
  add_integer(other.rest_->integers);
  for (const long double part : other.rest_->parts) add_part(rest().parts, part);
}

void ExactSum::add_integer(Int128 term) {
  if (Int128 sum = 0; !__builtin_add_overflow(rest().integers, term, &sum)) {
    rest_->integers = sum;
  } else {
    add_halves(rest_->parts, term);
  }
}

std::vector<long double> ExactSum::parts() const {
  std::vector<long double> all;
  if (rest_) {
    all = rest_->parts;
    add_halves(all, rest_->integers);
  }
  add_part(all, static_cast<long double>(whole_));
  add_part(all, static_cast<long double>(fraction_) * 0x1p-64L);
  return all;
}

/// Rounded to odd: if anything is left over, the last bit is set. Unlike the parts, that depends only on the sum, and
/// it makes a second rounding, to a double, right.
long double ExactSum::total() const {
  const std::vector<long double> all = parts();
  long double sum = 0;
  for (auto part = all.rbegin(); part != all.rend(); ++part) {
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
  if (!rest_ && fraction_ == 0) return Number::of_integer(whole_);
  if (!rest_) return static_cast<double>(Int128{whole_} * (Int128{1} << 64) + fraction_) * 0x1p-64;
  if (Int128 sum = 0; fraction_ == 0 && rest_->parts.empty() && !__builtin_add_overflow(rest_->integers, whole_, &sum))
    return Number::of_integer(sum);
  const long double sum = total();
  if (std::abs(sum) <= std::numeric_limits<double>::max()) return static_cast<double>(sum);
  return sum > 0 ? HUGE_VAL : -HUGE_VAL;
}

Number ExactSum::mean(double count) const {
  const Number sum = value();
  return std::isfinite(sum.real()) ? sum / count : Number(static_cast<double>(total() / count));
}

}  // namespace statsreduce
