#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "statsreduce/error.hpp"
#include "statsreduce/options.hpp"
#include "statsreduce/query.hpp"

// The library: sketch, merge and query in one process, on any number of threads, without MPI.
// Every function throws `Error` for what a user can cause.

namespace statsreduce {

struct SketchData;

/// What one pass over a collection of XML kept. Several threads may call its `const` members at once.
class STATSREDUCE_API Sketch {
 public:
  /// Reads XML: files, folders, archives or wildcard patterns, plain or compressed.
  static Sketch build(const std::vector<std::string>& sources, const SketchOptions& options = {},
                      const ReadOptions& read = {});
  static Sketch load(const std::string& path);

  Sketch(Sketch&& other) noexcept;
  Sketch& operator=(Sketch&& other) noexcept;
  ~Sketch();

  /// The file appears whole, or not at all.
  void save(const std::string& path) const;

  /// Becomes the sketch that one pass over both collections would give. If that is refused, nothing has changed.
  void merge(Sketch&& other);

  [[nodiscard]] Answer query(const Query& query) const;

  /// The exact number of elements in the collection.
  [[nodiscard]] std::uint64_t elements() const;

 private:
  explicit Sketch(SketchData&& data);
  std::unique_ptr<SketchData> data_;
};

/// Answers from every record of the XML, and keeps no sample.
STATSREDUCE_API Answer query_exactly(const std::vector<std::string>& sources, const Query& query,
                                     const ReadOptions& read = {});

}  // namespace statsreduce
