// A stored sketch whose checksums are right may still hold anything. Reading and using it ends in a result or a
// message. The input is a byte that chooses the format, and then the file's content after decompression.
#include "profile/description.hpp"
#include "sketch/format/format_1.hpp"
#include "sketch/format/sections.hpp"
#include "sketch/format/soundness.hpp"
#include "statsreduce/render.hpp"
#include "support/sketching.hpp"

namespace {

using namespace statsreduce;

SketchData read_joined_sections(std::string_view sections) {
  SketchData sketch;
  std::map<SampleRules, Stratum::Extent> strata;
  PortableReader reader(sections);
  reader& sketch.options& sketch.joins_dropped_text& static_cast<Outline&>(sketch) & strata;
  for (const auto& [rules, extent] : strata) {
    if (rules.draws != SampleRules::current().draws) throw ReadError("other draws");
    sketch.strata[rules].extent = extent;
    reader&* sketch.strata[rules].sample;
  }
  reader.read_all(*sketch.nodes);
  Soundness(sketch, Soundness::Of::whole).check_samples(sketch);
  return sketch;
}

void use(const SketchData& sketch) {
  const Description description = describe_sketch(sketch, {});
  for (const Format format : {Format::table, Format::json})
    std::ignore = render_description(description, "a.srk", {format});
  for (const Query& query :
       {Query{.base = "//*",
       .by = {"name()"},
       .aggregates = {{}, {Aggregate::avg, "count(*)"}, {Aggregate::median, "@*"}},
       .skip_non_numeric = true},
        Query{.base = "//*[last()]", .by = {"."}}, Query{.base = "//*", .by = {"@*"}, .from_nodes = true}}) {
    try {
      std::ignore = test::ask(sketch, query);
    } catch (const Error&) {
      continue;
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view content(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    use(data[0] % 2 == 0 ? read_format_1(content) : read_joined_sections(content));
  } catch (const ReadError&) {
    return 0;
  } catch (const MalformedArchive&) {
    return 0;
  }
  return 0;
}
