#include "support/sketching.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "query/answer/exact.hpp"
#include "query/answer/from_sketch.hpp"
#include "sketch/build/builder.hpp"
#include "sketch/format/file.hpp"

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

PassOf<SketchData> SketchJob::pass() const {
  PassOf<SketchData> pass = sketch_pass(sketch);
  pass.part_format = sketch_part_format(sketch);
  return pass;
}

SketchJob job_for(const std::vector<std::string>& files, const SketchOptions& options) {
  SketchJob job;
  for (const std::string& file : files) job.topology.sites[0].shards.push_back({file});
  job.sketch = options;
  job.settings.rule.record = options.record;
  return job;
}

UnitRule tiny_units(std::size_t small) {
  return {.small = small, .repeated = 2 * small, .wide = 3 * small, .head = 16 * small, .leading = small / 2};
}

SketchData run_alone(const SketchJob& job, unsigned threads) { return run_alone(job, job.pass(), threads); }

SketchData sketch_of(const std::string& file, const SketchOptions& options) {
  return run_alone(job_for({file}, options));
}

Answer ask(const SketchData& sketch, const Query& query) { return answer_query(QueryPlan(query), sketch); }

Answer ask_exactly(Job job, const Query& query, unsigned threads) {
  const std::vector<QueryPlan> plans{QueryPlan(query)};
  const Outline no_inclusions;
  widen_units(job.settings.rule, plans[0], true);
  ExactResult result = run_alone(job, exact_pass(plans, no_inclusions, UINT64_MAX), threads);
  return exact_answer(plans[0], 0, result, job.settings.rule.record);
}

std::string bytes_of(const SketchData& sketch) {
  std::string bytes;
  write_sketch(sketch, [&](std::string_view part) { bytes += part; });
  return bytes;
}

std::string stored_form(SketchData& sketch) {
  forget_examples(sketch.summary);
  return bytes_of(sketch);
}

}  // namespace statsreduce::test
