#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "statsreduce/extract.hpp"
#include "statsreduce/progress.hpp"
#include "statsreduce/sketch.hpp"
#include "statsreduce/source.hpp"
#include "statsreduce/transport.hpp"
#include "statsreduce/windows.hpp"

namespace statsreduce {

class OpenCollection;

struct CollectionOptions {
  std::string source_list;         ///< A file that names more sources, one a line.
  std::string topology;            ///< The sites and their shards (YAML), or Slurm's topology.conf.
  std::vector<std::string> local;  ///< Patterns that each host expands on its own disk.

  ReadOptions read;
  SketchChoices sketch;
  bool keep_going = false;  ///< Leave out an input that cannot be read, and say so in every answer.
  std::string checkpoint;   ///< A folder in which `sketch` stores finished work, and from which it resumes.
  double checkpoint_seconds = 60;

  // Each is optional, and must outlive the collection.
  Progress* progress = nullptr;
  Listener* listener = nullptr;
  Transport* transport = nullptr;

  std::uint64_t most_exact_values = 10'000'000;  ///< For `Collection::query`.
};

/// What an output file is to hold.
enum class OutputKind { sketch, page, sample, table, subset };

/// Sources that have been listed, and the passes over them. With a `transport`, every rank makes the same calls in the
/// same order. The results are then on rank 0, and empty elsewhere.
class STATSREDUCE_API Collection {
 public:
  /// Refuses what is missing or named twice. It reads no XML yet.
  explicit Collection(std::vector<Source> sources, CollectionOptions options = {});
  Collection(Collection&& other) noexcept;
  Collection& operator=(Collection&& other) noexcept;
  ~Collection();

  /// Reads the XML, and joins it with the stored sketches.
  Sketch sketch();
  /// The same; but if a query's `error` is not met and the XML can be read again, it is, into a larger sample.
  Sketch sketch_for(std::span<const NamedQuery> queries);

  /// Exactly, in one pass, unless a sketch is asked for or needed: by the query's `approximate`, `error` or
  /// `from_nodes`, by any `sketch` option or a `checkpoint`, by a stored sketch or a pipe, by a query that one pass
  /// cannot answer, or by more than `most_exact_values` groups and kept values.
  Answer query(const Query& query);
  std::vector<Outcome> query_each(std::span<const NamedQuery> queries);

  // These read every record and keep no sample, so they refuse a stored sketch.
  Answer query_exactly(const Query& query);
  /// In one pass. One that `check` refuses stops it before it starts; any other refusal is only that query's.
  std::vector<Outcome> query_each_exactly(std::span<const NamedQuery> queries);
  Verdict validate_exactly();
  /// Takes the files for text, and not for XML.
  Ustat word_stats(const StatsOptions& options);

  /// Gives the bytes of one file to `write`, on rank 0 and from one thread at a time. From stored sketches, the rows
  /// are the sample's. After an `Error`, what was written is not to be used.
  Extracted extract(const Extraction& extraction, const Write& write);
  /// The file appears whole or not at all.
  Extracted extract_to_file(const Extraction& extraction, const std::string& path);
  /// So does the folder, in which each rank writes its own parts. Their names sort in document order.
  Extracted extract_to_parts(const Extraction& extraction, const std::string& folder);

  /// For a series of windows on a pipe or a stream, `on_closed` gets each as it closes, and the answer has the last.
  Answer windows(const WindowQuery& query, const std::function<void(const Answer&)>& on_closed = {});
  /// In a pass for each. One that cannot be answered does not stop the others.
  std::vector<Outcome> windows_each(std::span<const NamedWindowQuery> queries);

  // These do not involve other ranks.
  [[nodiscard]] bool has_stored_sketches() const;
  /// Of rank 0.
  [[nodiscard]] unsigned threads() const;
  /// Who would read what, as text.
  [[nodiscard]] std::string work_plan() const;
  /// Refuses a path that is an input, or that holds XML, an archive or a sketch of another kind than the output.
  void check_output(const std::string& path, OutputKind kind) const;

 private:
  std::unique_ptr<OpenCollection> open_;
};

}  // namespace statsreduce
