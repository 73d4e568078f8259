#pragma once

#include "query/analysis/reach.hpp"

namespace statsreduce {

/// Follows expressions on the summary, as the evaluator would on the data, but with sets of paths in place of nodes.
/// One serves for one expression. Paths are in follow_paths.cpp, and values in follow_values.cpp.
class Follower {
 public:
  enum class Way {
    whole,     ///< All of it must be on the tree at once.
    in_parts,  ///< Downward steps may be taken one unit at a time.
    to_base,   ///< The same, and the nodes found must belong to the unit.
    exists,    ///< As `whole`, but only whether there are any nodes matters.
  };

  /// What it meets goes to `found`.
  Follower(const Reach& reach, Obstacles& found);

  Facts base();
  Facts dimension(const Expression& expression);
  /// Of its values, and of the nodes that it is taken from in parts.
  std::pair<Facts, Facts> measure(const Measure& measure);
  /// Of its values, as `Reach::likely_measures` has them.
  Facts likely_measure(const Measure& asked);
  /// Any path, which need not match.
  Facts any_path(const Expression& expression, const Places& from);
  /// The same for numbers, from the base nodes.
  Facts any_numbers(const Expression& expression);

 private:
  Facts nodes(const Expression& expression, const Places& from, Way way);
  void take_step(const PathStep& step, Facts& facts, Way way);
  void keep_those_after_key(const Place& key, Places& siblings) const;
  Places move(const PathStep& step, const Place& from, Way way);
  void add_below(const PathStep& step, PathId from, bool deep, Way way, Places& found);
  void apply_predicates(const PathStep& step, Facts& facts, Way way);
  void check_way_down(PathId from, PathId to, Way way);
  void check_neighbourhood(const PathStep& step, const Places& found, Way way);
  void check_matches(const Expression& path, const PathStep& step, const Places& from) const;

  Facts values(const Expression& expression, const Places& from, Wanted wanted);
  Facts text_function(const Expression& call, const Places& from, Wanted wanted);
  Facts either_branch(const Expression& choice, const Places& from, Wanted wanted);
  void read_values(Facts& facts, Wanted wanted, const std::string& where);
  void find_unreadable(const Place& place, const FieldStats& field, Wanted wanted, const std::string& where);
  void hint_at_missing_dot(const Expression& path, const Places& from);
  [[nodiscard]] double nodes_at(const Places& places) const;
  void check_kept(const Place& place, Wanted wanted);
  void check_not_dropped(const Place& place, Wanted wanted);
  Facts calculate(const Expression& expression, const Places& from);
  Facts total_of(const Expression& call, Facts terms);
  void test(const Expression& expression, const Places& from);
  void read_sides(const Expression& comparison, const Places& from);
  void refuse(std::string why);
  void needs(Level level) { found_.level = std::max(found_.level, level); }
  void needs_namespaces();
  Facts difference(const Expression& subtraction, const Places& from, const Facts& left, const Facts& right);
  [[nodiscard]] std::optional<WithinRecords::AfterKey> known_after_key(const Place& place) const;

  [[nodiscard]] bool is_container(const Place& place) const { return statsreduce::is_container(index_, place); }

  const Reach& reach_;
  Obstacles& found_;
  const QueryPlan& plan_;
  const Outline& outline_;
  const PathIndex& index_;
  Evidence evidence_;
  NumberRule rule_;
  Places node_bases_;                         ///< For neighbourhoods: where the sampled node is, once we know.
  bool gone_up_ = false, gone_down_ = false;  ///< For neighbourhoods: whether this path has left the sampled node.
  bool has_met_container_ = false;            ///< Some step may have led from one unit to another.
  bool likely_ = false;                       ///< While `likely_measures` are found.
  int lenient_ = 0;                           ///< Within a union or `coalesce`, where one side may match nothing.
};

}  // namespace statsreduce
