#pragma once

#include <map>
#include <vector>

#include "validate/rules.hpp"

// What an exact validation finds in some pieces, and how the findings of all pieces give a verdict.

namespace boost::serialization {

template <class Archive>
void serialize(Archive& archive, statsreduce::Violation& violation, unsigned /*version*/) {
  archive& violation.file& violation.offset& violation.line& violation.element& violation.problem;
}

}  // namespace boost::serialization

namespace statsreduce {

/// A run of a container's children. After a cut or an inclusion the state before it is not yet known, so it is followed
/// from every state; all but a few of those end at the first child.
struct ChildRun {
  struct Track {
    ContentModel::State state = 0;
    Violation violation;  ///< If it broke off.

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& state& violation;
    }
  };

  std::uint64_t after_input = 0;  ///< The input whose root comes just before it.
  std::vector<Track> tracks;      ///< By the state before.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& after_input& tracks;
  }
};

/// A container whose children were not all seen in one run.
struct SplitContainer {
  std::uint64_t grammar = 0;
  Violation place;
  bool already_invalid = false;
  std::map<std::uint64_t, ChildRun> runs;  ///< By offset.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& grammar& place& already_invalid& runs;
  }
};

struct Faults {
  std::uint64_t invalid = 0;
  std::vector<Violation> violations;
  std::map<std::uint64_t, SplitContainer> split_containers;  ///< By context.
  std::map<std::uint64_t, std::string> roots;                ///< Of inputs that may be included.
  std::map<std::uint64_t, Grammar> grammars;                 ///< Of the split_containers.

  void add(Violation violation);
  void add(std::uint64_t context, SplitContainer split);
  void merge(Faults&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& invalid& violations& split_containers& roots& grammars;
  }
};

/// Follows a container's runs from the start, and gives the first violation. Its `problem` is empty if there is none.
Violation join_runs(const SplitContainer& split, const Rules::Element& element,
                    const std::map<std::uint64_t, std::string>& roots);

/// Joins the containers that pieces and inclusions cut apart.
Verdict verdict_of(Outlined<Faults>&& result);

}  // namespace statsreduce
