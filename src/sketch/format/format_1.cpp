#include "sketch/format/format_1.hpp"

#include "base/portable.hpp"
#include "input/byte_source.hpp"
#include "sketch/format/soundness.hpp"
#include "sketch/model/scrub.hpp"

namespace statsreduce {
namespace {

/// What `SampleRules::current` would have given in release 1.0.0. Never change it.
constexpr SampleRules kRulesOfFormat1{1, 0xCB3B0D054FFA05E4, 0x10A88C3BCD5CAD79, 0xDFA6B03C7D043CFB,
                                      0xA2DEC1A176CA94D6};

/// Its one level of records, as it was stored.
struct RecordsOfFormat1 {
  Features features;
  Contexts contexts;
  std::vector<KeptUnit> units;
  std::string xml;  ///< Of the units, one after the other.
};

}  // namespace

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
    reader& node.count& node.branches& node.records& node.containers& node.beyond_context& node.successions;
    reader& node.any_succession& node.unkeyed& node.keyed& node.other_keys& node.children;
  }

  template <class Reader>
  static void read(Reader& reader, NodeSample& nodes) {
    reader& nodes.capacity& nodes.depth& nodes.kept& nodes.patches;
    nodes.trimmed = true;
  }

  template <class Reader>
  static void read(Reader& reader, Context& context) {
    bool above_inclusion = false;  // the inclusions tell that too
    reader& context.parent& context.bytes& above_inclusion;
  }

  template <class Reader>
  static void read(Reader& reader, Feature& feature) {
    reader& feature.kind& feature.keyed& feature.family_id& feature.kept.whole;
  }

  template <class Reader>
  static void read(Reader& reader, Features& features) {
    reader& features.size_& features.input_bytes_& features.crowded_& features.keys_crowded_;
    reader& features.by_id_& features.families_;
    features.has_condensed_levels_ = false;
    features.is_one_level_ = true;
    features.recount();
  }

  template <class Reader>
  static void read(Reader& reader, KeptUnit& unit) {
    reader& unit.shard& unit.offset& unit.context& unit.length& unit.leading_rank& unit.kind;
    unit.cost = unit.length;
  }

  template <class Reader>
  static void read(Reader& reader, RecordsOfFormat1& records) {
    reader& records.features& records.contexts& records.units& records.xml;
  }

  template <class Reader>
  static void read(Reader& reader, SketchData& sketch) {
    reader& sketch.options& sketch.shards& sketch.inclusions& sketch.grammars& sketch.flaws& sketch.passed_over;
    reader& sketch.left_out& sketch.largest_unit& sketch.most_elements;
    reader& sketch.summary& sketch.unplaced&* sketch.nodes;
  }
};

namespace {

RecordSample sample_of(RecordsOfFormat1 records, const Soundness& soundness) {
  bool is_sound = records.features.is_sound();
  records.features.for_each([&](const Feature& feature) {
    for (const auto& entry : feature.kept.whole.entries()) is_sound = is_sound && entry.item < records.units.size();
  });
  if (!is_sound) throw ReadError("the record sample contradicts itself");
  check_rooted(records.contexts);
  RecordSample sample(std::move(records.features));
  sample.contexts() = std::move(records.contexts);
  ByteReader all_xml(records.xml);
  for (const KeptUnit& unit : records.units) {
    soundness.check(unit, sample.contexts());
    const std::string_view xml = all_xml.take(unit.length);
    sample.kept(Level::whole).add(unit, xml, records.xml.size());
    if (sample.has_copy()) sample.copy().add(unit, xml);
  }
  sample.put_in_order();  // they may be out of order within a shard
  return sample;
}

/// Format 1 kept them with those of the record sample.
void copy_inclusion_contexts(SketchData& sketch, const Contexts& all) {
  for (const auto& [input, inclusion] : sketch.inclusions) {
    for (auto context = all.find(inclusion.context); context != all.end() && context->first != 0;
         context = all.find(context->second.parent))
      sketch.inclusion_contexts.insert(*context);
  }
}

/// Format 1 rounded wide integers, ordered times by their text, and had no types. Only a list of the values can mend
/// that.
void mend_field(FieldStats& field) {
  constexpr std::size_t date_without_zone = 10;
  field.rounded_integers = field.values.many && std::max(-field.numbers.low, field.numbers.high) >= kWideIntegers;
  field.times_by_text = field.values.many && field.dates > 0 && field.longest > date_without_zone;
  FieldStats listed;
  for (const auto& [value, times] : field.values.counts) listed.add(value, parse_value(value), times);
  field.type = field.values.many ? ValueType::text : listed.type;
  field.wide_numbers = listed.wide_numbers;
  field.times.merge(listed.times);
}

void mend_summary(PathNode& node, std::uint64_t largest_unit) {
  mend_field(node.unkeyed);
  mend_field(node.other_keys);
  std::uint64_t not_blank = node.branches + node.unkeyed.count() + node.other_keys.count();
  for (auto& [key, field] : node.keyed) {
    mend_field(field);
    not_blank += field.count();
  }
  // The lengths of blank values were not kept.
  if (not_blank < node.count) node.longest_blank = largest_unit;
  node.most_in_record = node.count;
  node.may_be_mixed = node.branches > 0;
  for (auto& [name, child] : node.children) {
    child.repeats = !name.starts_with('@');
    mend_summary(child, largest_unit);
  }
}

}  // namespace

SketchData read_format_1(std::string_view payload) {
  SketchData sketch;
  RecordsOfFormat1 records;
  PortableReader<Format1Layout>(payload).read_all(sketch, records);
  const Soundness soundness(sketch, Soundness::Of::whole);
  soundness.check(*sketch.nodes);
  const Stratum& stratum = sketch.strata[kRulesOfFormat1] = Stratum(sample_of(std::move(records), soundness));
  copy_inclusion_contexts(sketch, stratum.contexts());
  sketch.check_references();
  mend_summary(sketch.summary, sketch.largest_unit);
  sketch.joins_dropped_text = true;
  sketch.has_remarks = true;
  sketch.within_records = WithinRecords::unknown();

  // `--drop` reached only the leaves and attributes of kept records, and each file was taken alone.
  DropRule drop(sketch.options.drop, UINT64_MAX);
  if (!sketch.inclusions.empty()) drop.match_at_any_depth();
  scrub_outline(sketch, drop);
  scrub_samples(sketch, drop);
  return sketch;
}

}  // namespace statsreduce
