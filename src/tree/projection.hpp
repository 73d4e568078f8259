#pragma once

#include <cstdint>
#include <vector>

#include "scan/tape.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {

/// What becomes of the text between tags.
enum class TextNodes : std::uint8_t {
  none,
  runs,       ///< One node for all between two tags, as it is written.
  not_blank,  ///< As `xpath`, without the runs that are only white space.
  xpath,      ///< A remark is a node of its own, and a text node is never empty.
};

/// Which nodes go on a tree: those that some step of some expression may select. The others cost nothing.
///
/// It goes by a node's name, and by its parents' as far as child steps name them. `//way` with `tag/@v` keeps each
/// `way`, each `way/tag` and each `way/tag/@v`. So it needs to know nothing of where a fragment stands in its document.
class Projection {
 public:
  /// The steps that may have selected some nodes; none if those may be any.
  using Selectors = std::vector<std::size_t>;

  /// Keeps nothing yet.
  Projection() = default;
  static Projection everything(TextNodes texts);

  /// Keeps what the expression needs, evaluated from those nodes. The expression must outlive the projection.
  Selectors add(const Expression& expression, const Selectors& from = {});
  void keep_text_that_is_not_blank() {
    if (texts_ == TextNodes::none) texts_ = TextNodes::not_blank;
  }
  void keep_all_elements() { all_elements_ = true; }

  [[nodiscard]] bool keeps(const Path& path) const;
  [[nodiscard]] TextNodes texts() const { return texts_; }
  [[nodiscard]] bool reads_lines() const { return reads_lines_; }

 private:
  struct Selector {
    const PathStep* step;
    Selectors of_parent;
  };

  Selectors add_step(const PathStep& step, const Selectors& from);
  [[nodiscard]] bool selects(const Selector& selector, const Path& path) const;

  std::vector<Selector> selectors_;
  TextNodes texts_ = TextNodes::none;
  bool all_elements_ = false;
  bool all_attributes_ = false;
  bool reads_namespaces_ = false;
  bool reads_language_ = false;
  bool reads_lines_ = false;
};

}  // namespace statsreduce
