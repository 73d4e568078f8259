// A stored sketch whose checksums are right may still hold anything. Reading and using it ends in a result or a
// message. The input's first byte chooses the format. For format 1 the rest is the file's content after decompression.
// For format 2 each four bytes change one byte of a sound sketch: its section, its place there, and its new value.
#include "input/byte_source.hpp"
#include "sketch/format/format_1.hpp"
#include "support/documents.hpp"
#include "support/stored_files.hpp"

namespace {

using namespace statsreduce;

std::string sound_sketch(std::uint64_t size) {
  const test::TempFolder folder;
  Random random(1);
  test::SketchJob job =
      test::job_for({folder.write("a.xml", test::plain_document(random, 300))}, {.size = size, .nodes = 12});
  job.settings.rule = test::tiny_units(100);
  return test::bytes_of(test::run_alone(job));
}

SketchData with_changes(bool is_whole, std::span<const std::uint8_t> changes) {
  static const std::array sketches{sound_sketch(1000), sound_sketch(1 << 20)};
  std::size_t section = 0;
  return sketch_from_bytes(
      test::rewritten(sketches[is_whole ? 1 : 0], [&](SectionEntry& /*entry*/, std::string& content) {
        for (std::size_t at = 0; at + 4 <= changes.size() && !content.empty(); at += 4) {
          const std::size_t place = 256U * changes[at + 1] + changes[at + 2];
          if (changes[at] % 64 == section) content[place % content.size()] = static_cast<char>(changes[at + 3]);
        }
        ++section;
      }));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view content(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    SketchData sketch =
        data[0] % 3 == 0 ? read_format_1(content) : with_changes(data[0] % 3 == 2, {data + 1, size - 1});
    test::use_in_every_way(sketch);
  } catch (const ReadError&) {
    return 0;
  } catch (const MalformedArchive&) {
    return 0;
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
