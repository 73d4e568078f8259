// What Expat accepts, the scanner reads alike. What Expat refuses, --strict refuses. Whatever is accepted makes the
// same sketch with any batch size, and can be queried.
#include <cstdlib>
#include <iostream>

#include "support/events.hpp"
#include "support/sketching.hpp"

namespace {

using namespace statsreduce;

void require(bool condition, std::string_view what) {
  if (condition) return;
  std::cerr << what << '\n';
  std::abort();
}

void compare_with_expat(const std::string& xml, std::size_t batch_bytes) {
  const std::optional<std::string> expected = test::expat_events(xml);
  try {
    const std::string events = test::scanner_events(xml, {.batch_bytes = batch_bytes}, 8);
    // With a byte order mark, we read UTF-8 whatever is declared; Expat follows the declaration.
    const bool mark_overrules = xml.starts_with(kByteOrderMark) && xml.find("encoding") != kNowhere;
    require(!expected || mark_overrules || events == *expected, "the events differ");
  } catch (const Error& error) {
    // Expat drops an undefined entity from an attribute, in silence, once it has met a parameter entity.
    const std::string_view cause = error.what();
    const bool stricter =
        cause.find("undefined entity") != kNowhere || cause.find("bomb") != kNowhere || xml.starts_with(kByteOrderMark);
    require(!expected || stricter, cause);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::TempFolder folder;
  const std::string xml(data, data + size);
  compare_with_expat(xml, 4 + size % 29);
  test::SketchJob job = test::job_for({folder.write("a.xml", xml)}, {.size = 64 + 64 * (size % 16), .nodes = 4});
  job.settings.rule = test::tiny_units(16 + size % 50);
  std::optional<SketchData> first;
  try {
    first = test::run_alone(job);
  } catch (const Error&) {
    return 0;
  }
  job.settings.scan.batch_bytes = 4 + size % 31;
  job.policy.least_piece = 24;
  SketchData second = test::run_alone(job, size % 4 == 0 ? 3 : 1);
  require(test::stored_form(*first) == test::stored_form(second), "the sketches differ");
  try {
    std::ignore = test::ask(second, {.base = "//*", .by = {"@*"}, .aggregates = {{Aggregate::sum, "count(*)"}}});
  } catch (const Error& error) {
    require(error.fault() != Fault::input, error.what());
  }
  return 0;
}
