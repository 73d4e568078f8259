#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/yaml.hpp"

namespace statsreduce {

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
  std::string thousands;

  [[nodiscard]] bool is_join() const { return !sides[1].base.empty(); }
};

/// The same keys as the options of `stream`, and one that the caller reads.
WindowQuery read_window_query(const Yaml& item, std::string_view callers_key);
std::string as_options(const WindowQuery& query);

}  // namespace statsreduce
