#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "statsreduce/error.hpp"

namespace statsreduce {

/// A question about sliding windows, as docs/streams.md describes it. Durations and times are text, such as `10m`.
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
  std::string counters;  ///< `panes`, the default, or `histograms`.
  std::optional<double> error;
  std::optional<std::uint32_t> width;
  double confidence = 0.95;

  std::vector<std::string> points;
  std::size_t top = 0;
  bool self_join = false;
  bool decimal_comma = false;
  bool skip_non_numeric = false;
  std::string thousands;

  [[nodiscard]] bool is_join() const { return !sides[1].base.empty(); }
};

struct NamedWindowQuery {
  std::string name;
  WindowQuery query;
};

/// Refuses a query that no data could answer.
STATSREDUCE_API void check(const WindowQuery& query);

/// The options that ask it on a command line, quoted for a shell.
STATSREDUCE_API std::string as_options(const WindowQuery& query);

}  // namespace statsreduce
