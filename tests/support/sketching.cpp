#include "support/sketching.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "base/portable.hpp"
#include "query/answer.hpp"
#include "query/exact.hpp"
#include "sketch/builder.hpp"

namespace statsreduce::test {
namespace {

int open_folders = 0;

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

TempFolder::TempFolder(std::source_location maker) {
  const std::string file = std::filesystem::path(maker.file_name()).filename();
  path_ = fmt::format("/tmp/statsreduce-test-{:016x}-{}", hash_text(file + maker.function_name()), open_folders++);
  // The run before us removes the folder that we waited for.
  for (struct stat held{}; lock_ < 0 || fstat(lock_, &held) != 0 || held.st_nlink == 0;) {
    if (lock_ >= 0) close(lock_);
    std::filesystem::create_directory(path_);
    lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock_ < 0 ? errno != ENOENT : flock(lock_, LOCK_EX) != 0) throw std::runtime_error("cannot lock " + path());
  }
  for (const auto& left_by_a_crash : std::filesystem::directory_iterator(path_))
    std::filesystem::remove_all(left_by_a_crash);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  close(lock_);
  --open_folders;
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
