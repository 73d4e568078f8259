#include "validate/faults.hpp"

namespace statsreduce {

void Faults::add(Violation violation) {
  violations.push_back(std::move(violation));
  if (violations.size() > 4 * Verdict::kMostWitnesses) keep_first(violations);
}

void Faults::add(std::uint64_t context, SplitContainer split) {
  const auto [entry, added] = split_containers.try_emplace(context, std::move(split));
  if (added) return;
  entry->second.runs.merge(split.runs);  // NOLINT(bugprone-use-after-move): try_emplace did not take it
  entry->second.already_invalid |= split.already_invalid;
  entry->second.place.line = std::max(entry->second.place.line, split.place.line);
}

void Faults::merge(Faults&& other) {
  invalid += other.invalid;
  for (Violation& violation : other.violations) add(std::move(violation));
  for (auto& [context, split] : other.split_containers) add(context, std::move(split));
  roots.merge(other.roots);
  grammars.merge(other.grammars);
}

Violation join_runs(const SplitContainer& split, const Rules::Element& element,
                    const std::map<std::uint64_t, std::string>& roots) {
  Violation violation = split.place;
  ContentModel::State state = 0;
  for (const auto& [offset, run] : split.runs) {
    if (const auto root = roots.find(run.after_input); root != roots.end()) {
      const ContentModel::State before = std::exchange(state, element.model.next(state, root->second));
      if (state == ContentModel::kRejected) {
        violation.problem = Rules::unexpected(element, before, root->second);
        return violation;
      }
    }
    if (run.tracks[state].state == ContentModel::kRejected) return run.tracks[state].violation;
    state = run.tracks[state].state;
  }
  if (!element.model.may_end(state)) violation.problem = Rules::unexpected(element, state, "");
  return violation;
}

Verdict verdict_of(Outlined<Faults>&& result) {
  Faults& faults = result.findings;
  std::map<std::uint64_t, Rules> rules;
  for (const auto& [id, grammar] : faults.grammars) rules.try_emplace(id, grammar, "");
  for (const auto& [context, split] : faults.split_containers) {
    const std::string& path = split.place.element;
    Violation violation =
        join_runs(split, *rules.at(split.grammar).find(path.substr(path.rfind('/') + 1)), faults.roots);
    if (violation.problem.empty()) continue;
    faults.invalid += split.already_invalid ? 0 : 1;
    faults.add(std::move(violation));
  }
  keep_first(faults.violations);
  const std::uint64_t elements = result.summary.elements();
  return {.valid = faults.violations.empty(),
          .exact = true,
          .elements = elements,
          .checked = elements,
          .invalid_share = Interval::exactly(static_cast<double>(faults.invalid) / static_cast<double>(elements)),
          .violations = std::move(faults.violations),
          .left_out = result.left_out};
}

}  // namespace statsreduce
