#pragma once

#include <functional>
#include <span>

#include "input/listing.hpp"
#include "scan/cuts.hpp"
#include "scan/scanner.hpp"

namespace statsreduce {

/// How one site's inputs are read.
struct PassSettings {
  ScanSettings scan;
  UnitRule rule;
  std::uint32_t site = 0;
  bool may_be_included = false;  ///< The parent site has shards, which may include ours.
  bool live = false;             ///< Units are wanted as they arrive, so nothing may wait for the file's head.

  /// Gives the input of a child site that an `href` in `from` names, or 0. Unset if there are no child sites.
  std::function<std::uint64_t(const Input& from, std::string_view href)> find_included;

  /// If set, it is asked after each batch with the bytes that one reader has read. Once true, nothing more is read.
  std::function<bool(std::uint64_t bytes)> has_enough;
};

/// An input, or a part of a plain file.
struct Piece {
  const Input* input = nullptr;
  const Cut* start = nullptr;  ///< Null at the start of the input.
  std::span<const Cut> later;  ///< The cuts after it. It ends at the first that it confirms.
  unsigned helpers = 0;        ///< Threads for decompression.
  Meter* meter = nullptr;
  std::function<bool()> pause;  ///< If set and true, it ends at the next place where a piece could start.

  std::size_t input_number = 0;  ///< In its site's list.
  /// One thread reads the pieces of a run, one after the other. They are numbered from 0 in each process.
  std::size_t run = 0;
  bool ends_run = true;
};

}  // namespace statsreduce
