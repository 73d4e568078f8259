#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/yaml.hpp"
#include "stream/histograms.hpp"

namespace statsreduce {

constexpr double kTicksPerSecond = 1e6;

/// A question about sliding windows, as a user asks it. Durations and times are as written.
struct WindowQuery {
  static constexpr std::uint64_t kMostTop = 1'000'000;
  static constexpr std::uint64_t kMostWidth = 10'000'000;

  struct Side {
    std::string base, key, time;
    std::optional<double> ratio;
  };
  std::array<Side, 2> sides;  ///< The second is the other stream of a join.
  std::string join_source;
  std::map<std::string, std::string> namespaces;

  std::string window, slide, since, until, lateness;
  std::string counters;
  std::optional<double> error;
  std::optional<std::uint32_t> width;
  double confidence = 0.95;

  std::vector<std::string> points;
  std::size_t top = 0;
  bool self_join = false;
  bool decimal_comma = false;
  bool skip_non_numeric = false;

  [[nodiscard]] bool is_join() const { return !sides[1].base.empty(); }
};

/// The same keys as the options of `stream`, and one that the caller reads.
WindowQuery read_window_query(const Yaml& item, std::string_view callers_key);
std::string as_options(const WindowQuery& query);

/// `90s`, `10m`, `1.5h`, `7d`, `2w`, `250ms`, or plain seconds. In seconds.
double parse_duration(std::string_view option, const std::string& text);

/// Null if it is not a time, or is thousands of years away.
std::optional<Time> to_time(std::string_view text);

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

/// λ = ln(2/δ_k), when the sampling stages together may use half of δ.
double sampling_lambda(double confidence);

/// ε_k = √(2(1 − γ)λ/(γn)) + 2λ/(3γn), or 0 if nothing is dropped. The paper's factor γ cancels in the scaling.
double sampling_error(double ratio, double records, double confidence);

}  // namespace statsreduce
