#include "output/style.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/number.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

/// A number in fixed notation, with commas.
std::string grouped(const std::string& digits) {
  if (digits.starts_with('-')) return '-' + grouped(digits.substr(1));
  if (!is_digit(digits.front())) return digits;  // not a number
  const std::size_t point = std::min(digits.find('.'), digits.size());
  return with_commas(digits.substr(0, point)) + digits.substr(point);
}

std::string exact_text(double value) {
  if (Number(value).integer()) return grouped(Number(value).text());
  // A sum of prices is shown to the cent, and an average to about seven digits.
  if (std::abs(value) < 1e-4 || std::abs(value) >= 1e15) return fmt::format("{:.7g}", value);
  const int decimals = std::max(2, 6 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  const std::string all = fmt::format("{:.12g}", value);
  std::string digits =
      all.size() <= 11 && all.find('e') == std::string::npos ? all : fmt::format("{:.{}f}", value, decimals);
  if (digits.find('.') != std::string::npos) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return grouped(digits);
}

}  // namespace

std::string Style::paragraph(std::string_view text) const {
  std::string lines;
  std::size_t used = 0;
  for (const std::string_view word : split(text, ' ')) {
    if (used > 0) {
      const bool fits = width == 0 || used + 1 + display_width(word) <= width;
      lines += fits ? ' ' : '\n';
      used = fits ? used + 1 : 0;
    }
    lines += word;
    used += display_width(word);
  }
  return lines + '\n';
}

Rounded::Rounded(const Interval& interval, double scale, std::string_view unit) : exact(interval.exact) {
  const double middle = interval.estimate.value_or(interval.low.value_or(0));
  double spread = std::max(middle - interval.low.value_or(middle), interval.high.value_or(middle) - middle) * scale;
  // Each end is rounded by the nearer one, so that a far upper bound does not blur a sharp estimate.
  for (const double side : {middle - interval.low.value_or(middle), interval.high.value_or(middle) - middle}) {
    if (side > 0) spread = std::min(spread, side * scale);
  }
  if (middle != 0) spread = std::min(spread, std::abs(middle) * scale);
  const bool whole = scale == 1 && middle == std::floor(middle);
  const auto show = [&](const std::optional<double>& number, double (*round)(double), std::string_view absent) {
    if (!number) return std::string(absent);
    const double value = *number * scale;
    if (!(spread > 0)) {
      if (scale == 1) return exact_text(value) + std::string(unit);
      return fmt::format("{:.{}}{}", value, std::abs(value) >= 99.95 ? 4 : 3, unit);
    }
    const int decimals = std::min(1 - static_cast<int>(std::floor(std::log10(spread))), whole && spread >= 1 ? 0 : 300);
    const double step = std::pow(10.0, -decimals);
    const double steps = value / step;
    const double rounded = (std::abs(steps - std::round(steps)) < 1e-6 ? std::round(steps) : round(steps)) * step + 0.0;
    if (decimals > 8 || std::abs(rounded) >= 1e15) return fmt::format("{:.6g}{}", rounded, unit);
    return grouped(fmt::format("{:.{}f}", rounded, std::max(decimals, 0))) + std::string(unit);
  };
  estimate = show(
      interval.estimate, [](double x) { return std::round(x); }, "-");
  low = interval.is_exact() ? estimate
                            : show(
                                  interval.low, [](double x) { return std::floor(x); }, "?");
  high = interval.is_exact() ? estimate
                             : show(
                                   interval.high, [](double x) { return std::ceil(x); }, "?");
}

Rounded::Rounded(const Value& value) : Rounded(static_cast<const Interval&>(value)) {
  if (!value.digits.empty()) estimate = low = high = grouped(value.digits);
  if (!value.dates) return;
  estimate = value.dates->estimate.empty() ? "-" : printable(value.dates->estimate);
  low = value.dates->low.empty() ? "?" : printable(value.dates->low);
  high = value.dates->high.empty() ? "?" : printable(value.dates->high);
}

std::string percent(double fraction) { return fmt::format("{:.6g}%", 100 * fraction); }

}  // namespace statsreduce
