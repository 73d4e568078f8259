#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "outline/unit_reader.hpp"

namespace statsreduce {

/// What the `RepeatFinder` knows of one path, among its siblings and as a parent.
struct PathRepeats {
  Path* path = nullptr;
  PathRepeats* parent = nullptr;
  std::uint64_t opened_at = 0;   ///< By the finder's clock.
  bool repeats = false;          ///< For certain.
  bool is_suspect = false;       ///< It lies on a cycle, and is not yet known to repeat.
  std::uint32_t suspects = 0;    ///< Among its children.
  std::uint64_t reached_by = 0;  ///< The last search that came here.

  /// A sibling that has come next. Without those that turn back, the successions form no cycle.
  struct Successor {
    PathRepeats* sibling = nullptr;
    bool turns_back = false;
  };
  std::vector<Successor> successors;

  std::vector<PathRepeats*> children;
  std::vector<const Transition*> turns;  ///< That turn back among its children.
  std::uint64_t turns_taken = 0;         ///< Their hits, at the last look.
  bool is_loose = false;                 ///< Its children's successions are not known.
  bool is_container = false;             ///< The summary does not ask about its children.
  bool has_news = false;                 ///< Its children may have new cycles.
  bool is_watched = false;
};

/// Finds the paths that occur twice in one parent, within records.
///
/// A name that follows itself shows in a transition, at no cost. Any other repeat needs a cycle of successions, such as
/// a,b and b,a, but a cycle may as well come from two parents. So the paths on cycles are suspects, and the tape is
/// walked to see if they repeat. That is needed only for a batch that has turned back in the order of their siblings.
class RepeatFinder {
 public:
  void prepare(Transition& transition);

  /// At the end of each batch. The first `finished` tokens are about to leave the tape.
  void look(std::span<const Token> tape, std::size_t finished, std::span<const Container> containers);

  /// Tells the summary, and forgets all.
  void flush(const NodeOfPath& node_of);

 private:
  enum class Along { onward_successions, all_successions };

  PathRepeats& of(Path& path);
  bool add_succession(PathRepeats& before, PathRepeats& after);
  bool leads_to(PathRepeats& from, const PathRepeats& goal, Along along);
  void note_news(PathRepeats& parent);
  void find_suspects(PathRepeats& parent);
  bool has_turned_back();
  void walk(std::span<const Token> tokens);
  void list_watched_opens(Transition& transition);
  void acquit(PathRepeats& path);
  void convict(PathRepeats& path);

  std::deque<PathRepeats> paths_;
  std::vector<PathRepeats*> with_news_;
  std::vector<PathRepeats*> watched_;  ///< The parents of suspects.
  std::vector<PathRepeats*> to_search_;
  std::size_t tokens_to_walk_ = 0;  ///< From the tape's start.
  std::uint64_t clock_ = 0;
  std::uint64_t searches_ = 0;

  /// The suspects and their parents that each transition opens. A new edition begins when the suspects have changed.
  std::vector<PathRepeats*> watched_opens_;
  std::uint64_t edition_ = 0;
  bool suspects_have_changed_ = true;
};

}  // namespace statsreduce
