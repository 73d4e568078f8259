#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scan/cuts.hpp"
#include "scan/scanner.hpp"
#include "scan/unit_rule.hpp"

namespace statsreduce {

/// Every byte of a root element's content, but for containers' end tags, is in exactly one unit. Sketches store
/// these numbers.
enum class UnitKind : std::uint8_t {
  record = 0,     ///< A whole element.
  container = 1,  ///< A container's start tag.
  text = 2,       ///< Text that stands directly in a container.
};

/// An open container.
struct Container {
  Path* path = nullptr;
  std::uint64_t offset = 0;
  std::string context;  ///< Its start tag and leading children.
  std::size_t leading = 0;
  std::size_t children = 0;  ///< So far.
};

struct Unit {
  UnitKind kind = UnitKind::record;
  std::uint64_t offset = 0;  ///< Of the start tag, or of the text.
  std::string_view bytes;    ///< With the indentation before the start tag.
  Path* path = nullptr;      ///< Of the element, or of the text's container.
  std::uint32_t elements = 0;
  std::uint32_t leading_rank = 0;  ///< From 1 if the record is in its parent's context; else 0.
  TapePosition first;              ///< The op that opens it.
  TapePosition last;               ///< The op that ends it.
  std::uint64_t score = 0;         ///< The sum of the scores of its tokens and transitions, or a little more.
};

/// A small record between two boundaries, in brief. Most of any large input is runs of these.
struct SmallRecord {
  std::uint32_t first_token, last_token;
  std::uint32_t begin;  ///< Of the start tag, in the scanner's window.
  std::uint32_t bytes;
  std::uint32_t elements;
  std::uint64_t score;

  // The ops that open it and end it.
  [[nodiscard]] TapePosition first(std::span<const Token> tape) const {
    return {first_token, tape[first_token].transition->boundary.close_op + 1U};
  }
  [[nodiscard]] TapePosition last(std::span<const Token> tape) const {
    return {last_token, tape[last_token].transition->boundary.close_op};
  }
};

class Splitter;

/// Gets a tape's units, in document order.
class UnitSink {
 public:
  virtual ~UnitSink() = default;

  /// For a container, the splitter's innermost container is already that one.
  virtual void on_unit(const Unit& unit) = 0;
  /// Siblings, in order. Unless a sink can tell more quickly which it needs, each goes to `on_unit`.
  virtual void on_small_records(std::span<const SmallRecord> records, const Splitter& splitter);
  /// The root of another input stands here, among the children of the innermost container.
  virtual void on_inclusion(std::uint64_t /*input*/, std::uint64_t /*offset*/) {}
  /// The splitter's innermost container is about to end.
  virtual void on_container_end() {}
};

/// An XInclude that names another input, and the containers that it stands in.
struct IncludeTag {
  std::uint64_t input = 0;
  std::uint64_t offset = 0;
  std::vector<Container> containers;
};

/// Cuts the scanner's tape into units. An element waits on the tape until it has ended or outgrown its cap, so the
/// choice between record and container never needs a second scan.
class Splitter {
 public:
  Splitter(Scanner& scanner, const UnitRule& rule) : scanner_(scanner), rule_(rule) {}

  /// Starts on a file, at `offset`, within `containers` and after an element named `previous`. `head` is the file's
  /// first `rule.head` bytes.
  void start(std::uint64_t offset, std::vector<Container> containers, std::string_view previous, std::string_view head);

  /// Hands over every unit that the tape completes.
  void split(UnitSink& sink);

  [[nodiscard]] Unit unit_of(const SmallRecord& record) const;

  /// Lets the scanner release what has been handed over. That is all tokens before the cursor's.
  void release();

  /// Where we are, if a piece could start here.
  [[nodiscard]] std::optional<Cut> as_cut() const;

  /// Where the element that we are in, or the next one, seems to end; far away if that is not yet in sight.
  [[nodiscard]] std::uint64_t next_element_end();

  [[nodiscard]] TapePosition cursor() const { return cursor_; }
  [[nodiscard]] std::span<const Container> containers() const { return containers_; }

  /// Those that were met since the last call.
  std::vector<IncludeTag> take_include_tags() { return std::exchange(include_tags_, {}); }
  // Of any unit so far.
  [[nodiscard]] std::uint64_t largest_unit() const { return largest_unit_; }
  [[nodiscard]] std::uint64_t most_elements() const { return most_elements_; }

 private:
  /// The search for the end of the element at the cursor. It resumes with the next batch.
  struct Search {
    TapePosition at;
    std::uint32_t elements = 0;
  };
  enum class Found { nothing_yet, end, forced_container };

  bool split_small_records();
  bool split_element(const Op& open);
  [[nodiscard]] std::uint64_t score_between(std::size_t first, std::size_t last) const;
  Found find_end(const Path& path, Search& search) const;
  [[nodiscard]] bool fits(const Path& path, std::uint64_t bytes);
  void emit_container(Path& path, std::uint64_t offset);
  std::uint64_t take_indentation(std::uint64_t tag_offset);
  void emit_text(std::uint64_t end);
  void emit(const Unit& unit);
  void emit(std::span<const SmallRecord> records);

  [[nodiscard]] const Op& op_at(TapePosition at) const { return tape_[at.token].transition->ops[at.op]; }
  [[nodiscard]] std::uint64_t markup_offset(TapePosition at) const {
    return scanner_.window_offset() + tape_[at.token].end;
  }
  [[nodiscard]] std::string_view bytes(std::uint64_t begin, std::uint64_t end) const {
    return {scanner_.window().data() + (begin - scanner_.window_offset()), end - begin};
  }
  [[nodiscard]] TapePosition after(TapePosition at) const {
    return at.op + 1 < tape_[at.token].transition->ops.size() ? TapePosition{at.token, at.op + 1}
                                                              : TapePosition{at.token + 1, 0};
  }

  Scanner& scanner_;
  const UnitRule& rule_;
  UnitSink* sink_ = nullptr;  ///< While `split` runs.
  std::span<const Token> tape_;
  std::vector<Container> containers_;
  TapePosition cursor_;
  std::uint64_t handed_over_ = 0;  ///< The offset up to which units have been made.
  bool searching_ = false;
  Search search_;
  std::array<SmallRecord, 64> small_records_{};
  std::string last_name_;  ///< Of the last tag that was scanned.
  std::string head_;
  std::vector<IncludeTag> include_tags_;
  std::uint64_t largest_unit_ = 0;
  std::uint64_t most_elements_ = 0;
  std::optional<std::set<std::string, std::less<>>> repeating_;
};

}  // namespace statsreduce
