#pragma once

#include <set>
#include <string>

#include "query/path_index.hpp"
#include "query/plan.hpp"
#include "sketch/dropped.hpp"
#include "sketch/sketch.hpp"

namespace statsreduce {

/// What a query is answered from.
enum class Evidence {
  records,    ///< Units with their contexts: the record sample, or an exact pass.
  nodes,      ///< Neighbourhoods.
  documents,  ///< Whole documents, from a sketch that kept everything.
};

/// A product of bounds: 0 times anything is 0, even if nothing bounds that.
constexpr double times(double one, double other) { return one == 0 || other == 0 ? 0 : one * other; }

/// What the summary says of an expression, from one context node.
struct Facts {
  Places places;
  bool filtered = false;                      ///< It may select only some of the nodes at those places.
  double most = 1;                            ///< Values that it can give.
  double low = -kInfinity, high = kInfinity;  ///< Of those values, as numbers.
  double longest = kInfinity;                 ///< Of those values, as texts.
};

/// Whether `--thousands` may find numbers in a field that the summary took for others, or for none.
bool reads_other_numbers(const FieldStats& field, const NumberRule& rule);

/// The same places, for what is evaluated only at some of their nodes.
Places some_of(Places places);

/// Follows a query on the summary, to find what it can reach. Since the summary does not depend on the seed, neither
/// does a refusal.
class Reach {
 public:
  /// Throws for a path that matches nothing.
  Reach(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Evidence evidence);

  Facts base;
  std::vector<Facts> dimensions;
  /// Of each measure's values or, if it is taken in parts, also of the nodes that it is made of.
  std::vector<Facts> measures, parts;
  /// As `measures`, if `tag[@k='x']` selects no more siblings than it does on average. The summary cannot confirm that,
  /// so these may size the allowance for a dropped unit, and never make a value exact or clamp it.
  std::vector<Facts> likely_measures;

  std::string refusal;  ///< Why the evidence cannot answer, if it cannot.
  bool refused_for_dropped = false;

  /// A value that the summary shows, and that does not serve where the query reads its field.
  struct Unreadable {
    std::string value, field, where;
    Wanted wanted;
  };
  std::optional<Unreadable> unreadable;        ///< One that the query is certain to meet.
  std::optional<Unreadable> maybe_unreadable;  ///< One that it may well exclude.
  std::set<std::string> never_readable;        ///< Paths, as written, none of whose values serves.

  /// Paths whose unlisted numbers may have a point that parts thousands, for `--decimal-comma`.
  std::set<std::string> maybe_grouped;

  std::set<std::string> hints;  ///< Where the query seems not to say what was meant.

  /// The hints, to follow a sentence that lacks its full stop.
  [[nodiscard]] std::string hints_for_refusal() const;

  /// The places and facts of any path, with no checks.
  Facts follow(const Expression& expression, const Places& from);

  /// Whether some node there is a container, or a document.
  [[nodiscard]] bool is_container(const Place& place) const {
    return place.path == 0 || index_[place.path].node->containers > 0;
  }

 private:
  enum class Way {
    whole,     ///< All of it must be on the tree at once.
    in_parts,  ///< Downward steps may be taken one unit at a time.
    to_base,   ///< The same, and the nodes found must belong to the unit.
    exists,    ///< As `whole`, but only whether there are any nodes matters.
  };

  /// Of its values, and of the nodes that it is taken from in parts.
  std::pair<Facts, Facts> follow_measure(const Measure& measure);
  Facts nodes(const Expression& expression, const Places& from, Way way);
  void take_step(const PathStep& step, Facts& facts, Way way);
  Places move(const PathStep& step, const Place& from, Way way);
  void add_below(const PathStep& step, PathId from, bool deep, Way way, Places& found);
  void apply_predicates(const PathStep& step, Facts& facts, Way way);
  void check_way_down(PathId from, PathId to, Way way);
  void check_neighbourhood(const PathStep& step, const Places& found, Way way);
  void check_matches(const Expression& path, const PathStep& step, const Places& from) const;

  Facts values(const Expression& expression, const Places& from, Wanted wanted);
  Facts text_function(const Expression& call, const Places& from, Wanted wanted);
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

  const QueryPlan& plan_;
  const SketchData& sketch_;
  const PathIndex& index_;
  Evidence evidence_;
  NumberRule rule_;
  DropRule drop_;
  Places node_bases_;                         ///< For neighbourhoods: where the sampled node is, once we know.
  bool gone_up_ = false, gone_down_ = false;  ///< For neighbourhoods: whether this path has left the sampled node.
  bool likely_ = false;                       ///< While `likely_measures` are found.
  int lenient_ = 0;                           ///< Within a union or `coalesce`, where one side may match nothing.
};

}  // namespace statsreduce
