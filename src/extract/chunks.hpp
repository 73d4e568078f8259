#pragma once

#include <functional>
#include <memory>
#include <set>

#include "extract/plan.hpp"
#include "rows/table_writer.hpp"
#include "tree/batch.hpp"

// Every format is written in two steps, so that the costly one can run on many threads:
//
//   batches ─ChunkMaker, one for each thread─► chunks ─ChunkFile, in order─► bytes

namespace statsreduce {

using Notes = std::set<std::string>;

class ChunkMaker {
 public:
  virtual ~ChunkMaker() = default;

  /// Returns how many rows it took. After an `Error`, only its error for one unit alone is of use.
  virtual std::uint64_t add(const Batch& batch, Converter& converter, std::uint64_t most_rows) = 0;
  [[nodiscard]] virtual bool is_full() const = 0;
  virtual Chunk take(Notes& notes) = 0;
};

class ChunkFile {
 public:
  using Write = std::function<void(std::string_view)>;

  virtual ~ChunkFile() = default;

  virtual void append(const Chunk& chunk) = 0;
  virtual void finish(Notes& notes) = 0;
};

// The plan must outlive both.
std::unique_ptr<ChunkMaker> make_chunk_maker(const ExtractPlan& plan);
std::unique_ptr<ChunkFile> make_chunk_file(const ExtractPlan& plan, ChunkFile::Write write);

/// Adds a batch. An `Error` names the first row that has one, as `place_of` words its offset in the shard.
std::uint64_t add_or_locate_error(const ExtractPlan& plan, ChunkMaker& maker, const Batch& batch, Converter& converter,
                                  std::uint64_t most_rows,
                                  const std::function<std::string(std::uint64_t offset)>& place_of);

}  // namespace statsreduce
