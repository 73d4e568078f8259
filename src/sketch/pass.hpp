#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "input/listing.hpp"
#include "scan/cuts.hpp"
#include "scan/scanner.hpp"
#include "sketch/sketch.hpp"

// What the cluster needs to know of a pass over the input, whether it sketches, answers exactly or validates.

namespace statsreduce {

/// How one site's inputs are read.
struct SiteReading {
  ScanSettings scan;
  UnitRule rule;
  SketchOptions sketch;
  std::uint32_t site = 0;
  bool may_be_included = false;  ///< The parent site has shards, whose leaves may name ours.
  bool live = false;             ///< Units are wanted as they arrive, so nothing may wait for the file's head.

  /// Gives the input of a child site that an `href` in `from` names, or 0. Unset if there are no child sites.
  std::function<std::uint64_t(const Input& from, std::string_view href)> find_leaf;
};

/// An input, or a part of a plain file.
struct Piece {
  const Input* input = nullptr;
  const Cut* start = nullptr;  ///< Null at the start of the input.
  std::span<const Cut> later;  ///< The cuts after it. It ends at the first that it confirms.
  unsigned helpers = 0;        ///< Threads for decompression.
  Meter* meter = nullptr;
  std::function<bool()> pause;  ///< If set and true, it ends at the next place where a piece could start.
};

/// What a pass finds beside the sketch. The order and grouping of merges must not matter.
class Findings {
 public:
  virtual ~Findings() = default;
  virtual void merge(Findings&& other) = 0;
  [[nodiscard]] virtual std::string pack() const = 0;
  virtual void unpack(std::string message) = 0;
};

/// The result of reading some pieces.
struct Partial {
  SketchData sketch;
  std::unique_ptr<Findings> findings;
  DtdFiles dtd_files;  ///< That one reader depended on, for its checkpoint.
};

/// One thread's reading.
class PieceReader {
 public:
  virtual ~PieceReader() = default;

  /// Returns the cut at which it ended, or nothing if it read to the end of the input.
  virtual std::optional<Cut> read(const Piece& piece) = 0;

  /// All that was read. Ends the reader's life.
  virtual Partial take() = 0;
};

using MakeReader = std::function<std::unique_ptr<PieceReader>(const SiteReading&)>;

}  // namespace statsreduce
