#pragma once

#include <string>

#include "columns/evaluator.hpp"
#include "query/plan/plan.hpp"

namespace statsreduce {

/// `--having`. The rows become elements with an attribute for each column, so that the one evaluator can judge them.
class RowFilter {
 public:
  explicit RowFilter(const QueryPlan& plan) : plan_(plan) {}

  void add(const Row& row);
  /// Whether each row stays.
  Truths finish() &&;

 private:
  void judge();

  const QueryPlan& plan_;
  const Projection everything_ = Projection::everything(TextNodes::none);
  TextShredder shredder_{everything_};
  std::string xml_;
  Truths stays_;
};

}  // namespace statsreduce
