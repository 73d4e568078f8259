#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "statsreduce/description.hpp"
#include "statsreduce/options.hpp"
#include "statsreduce/query.hpp"
#include "statsreduce/structure.hpp"
#include "statsreduce/validation.hpp"

namespace statsreduce {

struct SketchData;

/// Takes output in order, a part at a time.
using Write = std::function<void(std::string_view bytes)>;

/// What one pass over a collection of XML kept. Several threads may call its `const` members at once.
class STATSREDUCE_API Sketch {
 public:
  /// Reads XML: files, folders, archives or wildcard patterns, plain or compressed. `Collection` has all other ways.
  static Sketch build(const std::vector<std::string>& sources, const SketchOptions& options = {},
                      const ReadOptions& read = {});

  /// Keeps the file open, and reads each sample when it is first needed. Damage in one is an `Error` only then.
  static Sketch load(const std::string& path);
  static Sketch from_bytes(std::string bytes);

  Sketch(Sketch&& other) noexcept;
  Sketch& operator=(Sketch&& other) noexcept;
  ~Sketch();

  /// The file appears whole, or not at all.
  void save(const std::string& path) const;
  [[nodiscard]] std::string to_bytes() const;
  /// The same bytes, compressed on `threads` threads.
  void write(const Write& write, unsigned threads = 1) const;

  /// Becomes a sketch of both collections: the one that one pass would give, unless they were made by releases with
  /// different rules. If that is refused, nothing has changed.
  void merge(Sketch&& other);

  [[nodiscard]] Answer query(const Query& query) const;
  /// One that cannot be answered does not stop the others.
  [[nodiscard]] std::vector<Outcome> query_each(std::span<const NamedQuery> queries) const;

  /// The exact number of elements in the collection.
  [[nodiscard]] std::uint64_t elements() const;
  [[nodiscard]] Overview overview() const;
  [[nodiscard]] Description describe(const DescribeOptions& options = {}) const;

  /// The kept records as one XML document, each within its ancestors and with its `sr:weight`.
  void write_sample(const Write& write) const;

  /// It rejects only with a witness, so it never rejects a valid collection.
  [[nodiscard]] Verdict validate(const ValidateOptions& options = {}) const;

  [[nodiscard]] Ustat stats(const StatsOptions& options = {}) const;
  /// This sketch is the comparison's A.
  [[nodiscard]] Comparison compare(const Sketch& b, const CompareOptions& options = {}) const;

 private:
  friend class Collection;
  explicit Sketch(SketchData&& data);
  std::unique_ptr<SketchData> data_;
};

}  // namespace statsreduce
