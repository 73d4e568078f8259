#pragma once

#include "statsreduce/windows.hpp"
#include "stream/histograms.hpp"

namespace statsreduce {

constexpr double kTicksPerSecond = 1e6;

/// `90s`, `10m`, `1.5h`, `7d`, `2w`, `250ms`, or plain seconds. In seconds.
double parse_duration(std::string_view option, const std::string& text);

/// ISO 8601, RFC 2822, or seconds since the epoch. Eight digits that start as a recent year does must be a date, unless
/// they are a `calculated` number.
std::optional<Time> to_time(std::string_view text, bool calculated = false);

/// The checked question, and the sketch that will answer it.
struct WindowPlan {
  WindowPlan(WindowQuery asked, std::uint64_t sample_seed);

  WindowQuery query;
  std::uint64_t seed;
  Time window = 0;
  Time slide = 0;  ///< 0 for one answer.
  Time pane = 0;
  Time lateness = 0;
  std::optional<Time> since, until;
  bool histograms = false;

  std::array<double, 2> ratios{1, 1};
  Grid grid;
  double histogram_error = 0;  ///< ε_sw
  std::size_t candidates = 0;  ///< Keys that a pane remembers, for `--top`.

  /// Whether the ratios are ours to choose: only an error was given.
  [[nodiscard]] bool chooses_ratio() const { return query.error && !query.sides[0].ratio && !query.sides[1].ratio; }
  /// Sets the ratios, and sizes the sketch for the error that they leave it.
  void use_ratios(std::array<double, 2> chosen);
  /// The least ratio at which sampling keeps to its part of the error, for a stream of `records` a window.
  [[nodiscard]] double ratio_for(double records) const;

  [[nodiscard]] std::uint64_t hash_key(std::string_view key) const { return hash_text(key, seed); }
  [[nodiscard]] bool is_quadratic() const { return query.self_join || query.is_join(); }
};

}  // namespace statsreduce
