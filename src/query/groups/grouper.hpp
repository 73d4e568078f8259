#pragma once

#include <string>
#include <vector>

#include "query/groups/groups.hpp"
#include "query/plan/plan.hpp"
#include "tree/evaluator.hpp"

namespace statsreduce {

/// A unit on a tree, and its chance of having been kept.
struct EvaluatedUnit {
  UnitNodes own;
  double probability = 1;
  const Shard* shard = nullptr;
  std::uint64_t offset = 0;
  bool alone = false;  ///< A sampled node: its measures are its own, though their nodes are not.
};

/// Evaluates one query on one unit after another, and adds what it finds to the groups. It is the one evaluator
/// behind the record sample, the node sample and the exact pass.
class Grouper {
 public:
  Grouper(const QueryPlan& plan, const Tree& tree);

  /// An `Error` stops this query only, and is kept in the groups.
  void add(const EvaluatedUnit& unit);

  Groups groups;

 private:
  /// One measure's values at one base node.
  struct Found {
    std::vector<Number> numbers;
    std::optional<ExactSum> total;  ///< If its one number is a sum: the same before rounding.
    std::vector<std::string_view> texts;
    double missing = 0;
    bool continues = false;  ///< Its number is a part of a total that the base node's own unit counts.
  };

  void add_base(NodeId base, const EvaluatedUnit& unit);
  bool measure(const Measure& measure, NodeId base, const EvaluatedUnit& unit, Found& found);
  void take_value(const Measure& measure, std::string_view text, std::string_view where, Found& found);
  void check_common_steps(NodeId base);
  void read_keys(NodeId base, bool own);
  void add_to_groups(std::size_t dimension, double weight);
  void tally(const Measure& measure, const Found& found, double weight, Tally& tally) const;

  const QueryPlan& plan_;
  Evaluator evaluator_;
  std::uint64_t unit_number_ = 0;
  std::vector<Found> found_;
  std::vector<std::vector<std::string_view>> keys_;
  std::string key_;
};

}  // namespace statsreduce
