// Any text as a base, dimension and measure, one a line, ends in an answer or a message.
#include "base/text.hpp"
#include "support/sketching.hpp"

namespace {

using namespace statsreduce;

SketchData small_sketch(std::uint64_t size) {
  const test::TempFolder folder;
  std::string xml = "<r xmlns:p='u' v='1'><h>2024-01-02</h>";
  for (int i = 0; i < 12; ++i)
    xml += "<a n='" + std::to_string(i) + "'><t k='x' v='é'/><p:b>-1.5</p:b>NA<a><b>1,5</b></a></a>";
  test::SketchJob job = test::job_for({folder.write("a.xml", xml + "</r>")}, {.size = size, .nodes = 30});
  job.settings.rule = test::tiny_units(100);
  return test::run_alone(job);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::array sketches{small_sketch(400), small_sketch(1 << 20)};
  std::vector<std::string_view> lines = split({reinterpret_cast<const char*>(data), size}, '\n');
  lines.resize(3, ".");
  const Query query{.base = std::string(lines[0]),
                    .by = {std::string(lines[1])},
                    .aggregates = {{static_cast<Aggregate::Kind>(size % 8), std::string(lines[2])}},
                    .namespaces = {{"q", "u"}},
                    .skip_non_numeric = size % 3 != 0,
                    .from_nodes = size % 7 == 0};
  for (const SketchData& sketch : sketches) {
    try {
      std::ignore = test::ask(sketch, query);
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
