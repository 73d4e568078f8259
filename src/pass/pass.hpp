#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/output_file.hpp"
#include "pass/piece.hpp"
#include "pass/result.hpp"

namespace statsreduce {

/// One thread's part in a pass.
class PieceReader {
 public:
  virtual ~PieceReader() = default;

  /// Returns the cut at which it ended, or nothing if it read to the end of the input.
  virtual std::optional<Cut> read(const Piece& piece) = 0;

  /// What else its result depends on, so that a checkpoint can notice a change.
  [[nodiscard]] virtual DtdFiles dtd_files() const { return {}; }

  /// All that was read, and never null. It ends the reader's life.
  virtual Partial take() = 0;
};

using MakeReader = std::function<std::unique_ptr<PieceReader>(const PassSettings&)>;

/// How a checkpoint keeps a partial result in a file.
struct PartFormat {
  std::uint64_t fingerprint = 0;  ///< Of the pass's own options. A part with another does not serve.
  std::function<void(const AnyResult&, OutputFile&)> write;
  std::function<bool(const std::string& path)> is_intact;
  std::function<Partial(const std::string& path)> read;
};

/// What to do with each piece of the input: sketch it, answer queries, validate.
struct Pass {
  MakeReader make_reader;
  /// If set, a cheaper reader that fails on the same inputs. It tries those that may be left out.
  MakeReader make_checker;
  /// Without one, the pass keeps no checkpoint.
  std::optional<PartFormat> part_format;
};

/// A pass whose readers give that type.
template <PassResult Result>
struct PassOf : Pass {};

}  // namespace statsreduce
