#pragma once

#include <filesystem>
#include <source_location>
#include <string>
#include <vector>

#include "cluster/job.hpp"
#include "sketch/model/sketch.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce::test {

/// A folder that goes when this does. A file's path is part of every key of a sample, so the folder has the same path
/// on every run: it is named after the function that makes it. Two runs of one test take turns.
class TempFolder {
 public:
  explicit TempFolder(std::source_location maker = std::source_location::current());
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::string path(const std::string& name = "") const { return path_ / name; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

struct SketchJob : Job {
  SketchOptions sketch;

  [[nodiscard]] PassOf<SketchData> pass() const;
};

/// A job that sketches these files.
SketchJob job_for(const std::vector<std::string>& files, const SketchOptions& options = {});

/// Caps of a few bytes, so that small documents have containers, contexts and cuts.
UnitRule tiny_units(std::size_t small);

template <class Result>
Result run_alone(const Job& job, const PassOf<Result>& pass, unsigned threads = 1) {
  Transport alone;
  return run_job(job, pass, call_roll(job.topology, threads, alone), alone).result.value();
}
SketchData run_alone(const SketchJob& job, unsigned threads = 1);
SketchData sketch_of(const std::string& file, const SketchOptions& options = {});

Answer ask(const SketchData& sketch, const Query& query);
Answer ask_exactly(Job job, const Query& query, unsigned threads = 1);

std::string bytes_of(const SketchData& sketch);
/// The sketch as it would be stored, but for what may depend on the order of reading: examples of text.
std::string stored_form(SketchData& sketch);

}  // namespace statsreduce::test
