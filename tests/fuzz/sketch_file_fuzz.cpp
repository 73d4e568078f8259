// A stored sketch whose checksum is right may still hold anything. Reading and using it ends in a result or a message.
#include "output/describe.hpp"
#include "sketch/file.hpp"
#include "support/sketching.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace statsreduce;
  try {
    if (size == 0) return 0;
    const int version = 1 + data[0] % kFormatVersion;
    const SketchData sketch = parse_sketch({reinterpret_cast<const char*>(data) + 1, size - 1}, version);
    for (const Format format : {Format::table, Format::json})
      std::ignore = render_description(sketch, "a.srk", {format}, false);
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
  } catch (const ReadError&) {
    return 0;
  }
  return 0;
}
