#include "support/sketching.hpp"

#include <fstream>

#include "base/portable.hpp"
#include "query/answer.hpp"
#include "query/exact.hpp"
#include "sketch/builder.hpp"

namespace statsreduce::test {
namespace {

void forget_examples(PathNode& node) {
  const auto forget = [](FieldStats& field) { field.text_example = field.comma_example = ""; };
  forget(node.unkeyed);
  forget(node.other_keys);
  for (auto& [key, field] : node.keyed) forget(field);
  for (auto& [name, child] : node.children) forget_examples(child);
}

Partial run(const Job& job, unsigned threads) {
  Transport alone;
  return run_job(job, call_roll(job.topology, threads, alone), alone).result;
}

}  // namespace

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "statsreduce-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::filesystem::remove(path_ / name);  // on ext4, truncating a file waits for the disk
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path(name);
}

Job job_for(const std::vector<std::string>& files, const SketchOptions& options) {
  Job job;
  for (const std::string& file : files) job.topology.sites[0].shards.push_back({file});
  job.reading.sketch = options;
  job.reading.rule.record = options.record;
  job.make_reader = [](const SiteReading& reading) { return std::make_unique<SketchBuilder>(reading); };
  return job;
}

UnitRule tiny_units(std::size_t small) {
  return {.small = small, .repeated = 2 * small, .wide = 3 * small, .head = 16 * small, .leading = small / 2};
}

SketchData run_alone(const Job& job, unsigned threads) { return run(job, threads).sketch; }

SketchData sketch_of(const std::string& file, const SketchOptions& options) {
  return run_alone(job_for({file}, options));
}

Answer ask(const SketchData& sketch, const Query& query) { return answer_query(QueryPlan(query), sketch); }

Answer ask_exactly(Job job, const Query& query, unsigned threads) {
  const std::vector<QueryPlan> plans{QueryPlan(query)};
  const SketchData no_leaves;
  widen_units(job.reading.rule, plans[0], true);
  job.make_reader = [&](const SiteReading& reading) { return make_exact_reader(reading, plans, no_leaves); };
  Partial pass = run(job, threads);
  return exact_answer(plans[0], 0, pass);
}

std::string stored_form(SketchData& sketch) {
  forget_examples(sketch.summary);
  std::string bytes;
  PortableWriter writer([&](std::string_view part) { bytes += part; });
  writer& sketch;
  writer.finish();
  return bytes;
}

}  // namespace statsreduce::test
