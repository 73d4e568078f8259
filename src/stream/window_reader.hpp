#pragma once

#include <functional>

#include "outline/outline.hpp"
#include "pass/pass.hpp"
#include "query/plan/plan.hpp"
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

struct WindowFindings {
  Streams streams;
  std::vector<ConversionLog> conversions{2};  ///< By side.

  void merge(WindowFindings&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& streams[0] & streams[1] & conversions;
  }
};
using WindowResult = Outlined<WindowFindings>;

/// For a pipe: the answers so far, and who gets each window as it closes.
struct LiveWindows {
  WindowAnswers& answers;
  Streams& streams;
  std::function<void(const Answer&)> show;
};

/// `parents` is an outline of the sites that have children. All arguments must outlive the pass.
PassOf<WindowResult> window_pass(const WindowPlan& plan, std::span<const StreamPlan> sides, const Outline& parents,
                                 LiveWindows* live);

}  // namespace statsreduce
