#pragma once

#include <set>
#include <string>

#include "outline/dropped.hpp"
#include "outline/outline.hpp"
#include "query/analysis/places.hpp"
#include "query/plan/plan.hpp"
#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// What a query is answered from.
enum class Evidence {
  records,    ///< Units with their contexts: the record sample, or an exact pass.
  nodes,      ///< Neighbourhoods.
  documents,  ///< Whole documents, from a sketch that kept everything.
};

/// What a sketch left out of what it kept. An exact pass leaves out nothing.
struct Omissions {
  DropRule drop;
  bool joins_dropped_text = false;
  // For neighbourhoods.
  std::size_t radius = 0;
  bool trimmed = false;
  /// The summary is of a part of the data, or the paths are from another summary. One that matches nothing is no
  /// mistake.
  bool has_unseen_paths = false;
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
  bool may_leave_unit = true;  ///< Its nodes may be in a context, and not in the unit that it starts from.
};

/// Whether `--thousands` may find numbers in a field that the summary took for others, or for none.
bool reads_other_numbers(const FieldStats& field, const NumberRule& rule);

/// The same places, for what is evaluated only at some of their nodes.
Places some_of(Places places);

/// What stands in the way of a query, or is worth a note.
struct Obstacles {
  std::string refusal;  ///< Why the evidence cannot answer, if it cannot.
  bool refused_for_dropped = false;
  Level level = Level::facts;  ///< The least of a sketch's that has all that the query reads.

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
};

/// What a query can reach, by the summary. Since that does not depend on the seed, neither does a refusal.
class Reach : public Obstacles {
 public:
  /// Throws for a path that matches nothing.
  Reach(const QueryPlan& query_plan, const Outline& of_outline, const PathIndex& paths, Evidence from,
        Omissions omitted = {}, const SketchData* of_sketch = nullptr);

  Facts base;
  std::vector<Facts> dimensions;
  /// Of each measure's values or, if it is taken in parts, also of the nodes that it is made of.
  std::vector<Facts> measures, parts;
  /// As `measures`, if `tag[@k='x']` selects no more siblings than it does on average. The summary cannot confirm that,
  /// so these may size the unsampled weight, and never make a value exact or clamp it.
  std::vector<Facts> likely_measures;

  /// The places and facts of any other path, with no checks.
  [[nodiscard]] Facts follow(const Expression& expression, const Places& from) const;

  /// The same for the numbers that any part of a measure gives, from the base nodes.
  [[nodiscard]] Facts numbers_of(const Expression& expression) const;

  /// The most nodes of those places together that one unit can hold.
  [[nodiscard]] double most_in_unit(const Places& places) const;

  const QueryPlan& plan;
  const Outline& outline;
  const PathIndex& index;
  const Evidence evidence;
  const Omissions omissions;
  const SketchData* const sketch;  ///< Null for an exact pass.
};

}  // namespace statsreduce
