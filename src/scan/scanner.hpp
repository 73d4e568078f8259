#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "input/unpack.hpp"
#include "scan/text_window.hpp"
#include "scan/tokenizer.hpp"
#include "statsreduce/options.hpp"
#include "xml/normaliser.hpp"

namespace statsreduce {

struct ScanSettings {
  ReadOptions read;
  Renames renames;
  std::size_t batch_bytes = 64 << 10;  ///< A batch and its tokens stay in the second cache.
};

/// Streams the documents of one file, a batch at a time, onto a tape of tokens. It is reused from file to file.
/// Offsets count the bytes of UTF-8 that reach the tokenizer. Faults are `Error`s with file, line and cause.
class Scanner {
 public:
  Scanner(Automaton& automaton, const ScanSettings& settings);

  void set_observer(ValueObserver& observer) { tokenizer_.set_observer(observer); }

  /// Starts at the first byte of a member.
  void open(Member& member, std::string name);

  /// Starts in the middle of a plain file, in the content that `state` stands for.
  void open_at(Member& member, std::string name, std::uint64_t offset, State& state);

  void set_include_finder(IncludeFinder finder) { tokenizer_.find_included = std::move(finder); }

  enum class Reached { batch_end, stop, input_end };

  /// Adds the next batch's tokens. No token passes `stop`: one that would is left for a call with a later stop.
  Reached advance(std::uint64_t stop = UINT64_MAX);

  /// Lets go of the first `tokens` and of the bytes before `offset`.
  void release(std::size_t tokens, std::uint64_t offset);

  /// Up to `bytes` from `offset`, reading ahead if need be. This may move the window, but not its offsets.
  std::string_view peek(std::uint64_t offset, std::size_t bytes);

  [[nodiscard]] std::span<const Token> tape() const { return tokenizer_.tokens(); }
  /// One bit for each of the 64 tokens from `first` on whose transition closes an element of `depth`, or may force a
  /// container.
  [[nodiscard]] std::uint64_t tokens_closing(std::uint32_t depth, std::size_t first) const;
  /// What the tokens' offsets refer to, and where it starts in the stream.
  [[nodiscard]] std::string_view window() const { return window_.all(); }
  [[nodiscard]] std::uint64_t window_offset() const { return window_.stream_offset(); }
  [[nodiscard]] std::uint64_t position() const { return window_offset() + tokenizer_.at; }
  [[nodiscard]] State& state() const { return *tokenizer_.state; }

  [[nodiscard]] bool is_open() const { return tokenizer_.state != nullptr; }
  /// Whether this is the member's first document, and offsets are the member's own.
  [[nodiscard]] bool reads_directly() const {
    return !normaliser_ && !converter_ && !strict_ && flaws_.further_documents == 0;
  }
  [[nodiscard]] bool has_met_remarks() const { return tokenizer_.has_met_remarks; }
  [[nodiscard]] const Flaws& flaws() const { return flaws_; }
  [[nodiscard]] std::uint64_t documents() const { return documents_; }
  [[nodiscard]] bool has_one_dtd() const { return one_dtd_; }
  /// The DTD of the latest document, if it has one.
  [[nodiscard]] const std::shared_ptr<const Dtd>& dtd() const { return dtd_; }

  /// Of all documents so far.
  [[nodiscard]] const DtdFiles& dtd_files() const { return dtd_files_; }

  /// The line of an offset that has not been released.
  [[nodiscard]] std::uint64_t line_of(std::uint64_t offset) const;

 private:
  void reset(Member& member, std::string name, std::uint64_t offset, State& state, const std::string& encoding);
  Reached scan_batch(std::uint64_t stop);
  bool read_prolog();
  void read_declaration(const Markup& markup);
  void start_document();
  std::shared_ptr<const Dtd> dtd_for(std::string_view doctype);
  void finish() const;
  template <class Work>
  auto locating_errors(Work work);

  Automaton& automaton_;
  const ScanSettings& settings_;
  Tokenizer tokenizer_;
  TextWindow window_;
  std::uint64_t batches_ = 0;
  std::map<std::string, std::shared_ptr<const Dtd>> known_dtds_;  ///< By folder and DOCTYPE.

  DtdFiles dtd_files_;
  Member* member_ = nullptr;
  std::string name_;
  std::string encoding_;
  std::unique_ptr<ByteSource> strict_, converter_;
  std::unique_ptr<Normaliser> normaliser_;
  ByteSource* source_ = nullptr;
  std::uint64_t start_offset_ = 0;
  std::uint64_t documents_ = 0;
  std::shared_ptr<const Dtd> dtd_, next_dtd_;
  bool one_dtd_ = true;
  bool between_documents_ = false;  ///< The last batch left checked text unread.
  mutable std::optional<std::uint64_t> lines_before_start_;
  Flaws flaws_;
};

}  // namespace statsreduce
