#include "structure/stats.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "statistics/interval.hpp"
#include "structure/shapes.hpp"

namespace statsreduce {
namespace {

void check(const StatsOptions& options, bool radius_is_in_range) {
  if (!radius_is_in_range) fail(Fault::usage, "-k is from 0 to 4 for trees, and from 1 to 64 for --words");
  if (options.order < 1 || options.order > 3) fail(Fault::usage, "-p is from 1 to 3");
  if (options.limit == 0) fail(Fault::usage, "--limit is at least 1");
  check_confidence(options.confidence);
}

Ustat stats_of(const LabelledSample& sample, const StatsOptions& options) {
  if (options.exact && sample.sampled < sample.population) {
    fail(Fault::unanswerable,
         "--exact needs the input itself, with at most {} nodes or positions, and this has {}. Leave it out to get "
         "estimates",
         with_commas(StatsOptions::kMostExact), with_commas(sample.population));
  }
  if (!options.root.empty() && sample.occurrences.empty())
    fail(Fault::unanswerable, "no sampled node is named {}. Sketch with more --nodes; `describe` shows the names",
         quote(options.root));
  Ustat ustat = estimate_ustat(sample, options.order, options.limit, options.confidence);
  ustat.radius = options.radius;
  return ustat;
}

}  // namespace

Ustat tree_stats_of(const SketchData& sketch, const StatsOptions& options) {
  check(options, options.radius <= 4);
  DiscreteFields discrete;
  discrete.add(sketch.summary);
  Ustat ustat = stats_of(label_nodes(sketch, discrete, options.radius, options.root), options);
  ustat.left_out = sketch.left_out;
  return ustat;
}

void check_for_words(const StatsOptions& options) { check(options, options.radius >= 1 && options.radius <= 64); }

Ustat word_stats_of(const Outlined<WordSample>& result, const StatsOptions& options) {
  return stats_of(label_positions(result, options.radius), options);
}

}  // namespace statsreduce
