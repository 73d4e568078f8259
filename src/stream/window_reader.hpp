#pragma once

#include <functional>

#include "query/plan.hpp"
#include "sketch/pass.hpp"
#include "stream/window_answers.hpp"

namespace statsreduce {

/// One stream's expressions, parsed.
struct StreamPlan {
  StreamPlan(const WindowQuery& query, std::size_t which);

  std::size_t side;
  QueryPlan query;        ///< Its dimensions are the key and the time.
  Expression unfiltered;  ///< The base without the predicates of its last step.

  [[nodiscard]] const Expression& key() const { return query.dimensions[0]; }
  [[nodiscard]] const Expression& time() const { return query.dimensions[1]; }
  /// Whether a base element, found by names alone, has all that is read within itself.
  [[nodiscard]] bool is_self_contained() const;
};

struct WindowFindings final : Findings {
  explicit WindowFindings(const WindowPlan& plan) : streams{WindowSketch(plan), WindowSketch(plan)} {}

  Streams streams;
  std::vector<ConversionLog> conversions{2};  ///< By side.

  void merge(Findings&& other) override;
  [[nodiscard]] std::string pack() const override;
  void unpack(std::string message) override;
};

/// For a pipe: the answers so far, and who gets each window as it closes.
struct LiveWindows {
  WindowAnswers& answers;
  Streams& streams;
  std::function<void(const Answer&)> show;
};

std::unique_ptr<PieceReader> make_window_reader(const SiteReading& reading, const SketchData& leaves,
                                                const WindowPlan& plan, std::span<const StreamPlan> sides,
                                                LiveWindows* live);

}  // namespace statsreduce
