#include "sketch/format_1.hpp"

#include "base/portable.hpp"
#include "sketch/scrub.hpp"

namespace statsreduce {
namespace {

/// The types whose stored members have changed since.
struct Format1Layout : CurrentLayout {
  using CurrentLayout::read;

  template <class Reader>
  static void read(Reader& reader, FieldStats& field) {
    std::string first_date;
    std::string last_date;
    reader& field.numbers& field.texts& field.dates& field.longest& field.missing& field.comma_numbers;
    reader& first_date& last_date& field.text_example& field.comma_example& field.values& field.months;
    if (!first_date.empty()) field.times.add(first_date);
    if (!last_date.empty()) field.times.add(last_date);
  }

  template <class Reader>
  static void read(Reader& reader, PathNode& node) {
    reader& node.count& node.branches& node.records& node.containers& node.left_out& node.successions;
    reader& node.any_succession& node.unkeyed& node.keyed& node.other_keys& node.children;
  }

  template <class Reader>
  static void read(Reader& reader, NodeSample& nodes) {
    reader& nodes.capacity& nodes.depth& nodes.kept& nodes.patches;
    nodes.trimmed = true;
  }

  template <class Reader>
  static void read(Reader& reader, SketchData& sketch) {
    reader& sketch.options& sketch.shards& sketch.leaves& sketch.grammars& sketch.flaws& sketch.passed_over;
    reader& sketch.left_out& sketch.largest_unit& sketch.most_elements;
    reader& sketch.summary& sketch.unplaced& sketch.nodes& sketch.records;
    sketch.joins_dropped_text = true;
    sketch.check_references();
  }
};

/// Format 1 rounded wide integers, and ordered times by their text. Only a list of the values can mend that.
void mend_extremes(FieldStats& field) {
  constexpr std::size_t date_without_zone = 10;
  field.rounded_integers = field.values.many && std::max(-field.numbers.low, field.numbers.high) >= kWideIntegers;
  field.times_by_text = field.values.many && field.dates > 0 && field.longest > date_without_zone;
  FieldStats listed;
  for (const auto& [value, times] : field.values.counts) listed.add(value, read_value(value), times);
  field.wide_numbers = listed.wide_numbers;
  field.times.merge(listed.times);
}

void mend_summary(PathNode& node, std::uint64_t largest_unit) {
  mend_extremes(node.unkeyed);
  mend_extremes(node.other_keys);
  std::uint64_t not_blank = node.branches + node.unkeyed.count() + node.other_keys.count();
  for (auto& [key, field] : node.keyed) {
    mend_extremes(field);
    not_blank += field.count();
  }
  // The lengths of blank values were not kept.
  if (not_blank < node.count) node.longest_blank = largest_unit;
  for (auto& [name, child] : node.children) mend_summary(child, largest_unit);
}

}  // namespace

SketchData read_format_1(std::string_view payload) {
  SketchData sketch;
  PortableReader<Format1Layout>(payload).read_all(sketch);
  sketch.check_complete();
  mend_summary(sketch.summary, sketch.largest_unit);
  sketch.records.sort_units();  // they may be out of order within a shard

  // `--drop` reached only the leaves and attributes of kept records, and each file was taken alone.
  DropRule drop(sketch.options.drop, UINT64_MAX);
  if (!sketch.leaves.empty()) drop.match_at_any_depth();
  scrub_outline(sketch, drop);
  scrub_samples(sketch, drop);
  return sketch;
}

}  // namespace statsreduce
