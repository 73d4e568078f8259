#include "stats/validator.hpp"

#include "base/wire.hpp"
#include "query/streamed_units.hpp"

namespace statsreduce {
namespace {

using ModelState = ContentModel::State;

/// A run of a container's children. After a cut or a leaf the state before it is not yet known, so it is followed
/// from every state; all but a few of those end at the first child.
struct Run {
  struct Track {
    ModelState state = 0;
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
struct Cutup {
  std::uint64_t grammar = 0;
  Violation place;
  bool already_invalid = false;
  std::map<std::uint64_t, Run> runs;  ///< By offset.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& grammar& place& already_invalid& runs;
  }
};

struct Faults final : Findings {
  std::uint64_t invalid = 0;
  std::vector<Violation> violations;
  std::map<std::uint64_t, Cutup> cutups;       ///< By context.
  std::map<std::uint64_t, std::string> roots;  ///< Of inputs that a leaf may name.
  std::map<std::uint64_t, Grammar> grammars;   ///< Of the cutups.

  void add(Violation violation) {
    violations.push_back(std::move(violation));
    if (violations.size() > 4 * Verdict::kMostWitnesses) keep_first(violations);
  }

  void add(std::uint64_t context, Cutup cutup) {
    const auto [entry, added] = cutups.try_emplace(context, std::move(cutup));
    if (added) return;
    entry->second.runs.merge(cutup.runs);  // NOLINT(bugprone-use-after-move): try_emplace did not take it
    entry->second.already_invalid |= cutup.already_invalid;
    entry->second.place.line = std::max(entry->second.place.line, cutup.place.line);
  }

  void merge(Findings&& findings) override {
    auto& other = dynamic_cast<Faults&>(findings);
    invalid += other.invalid;
    for (Violation& violation : other.violations) add(std::move(violation));
    for (auto& [context, cutup] : other.cutups) add(context, std::move(cutup));
    roots.merge(other.roots);
    grammars.merge(other.grammars);
  }
  [[nodiscard]] std::string pack() const override { return to_wire(invalid, violations, cutups, roots, grammars); }
  void unpack(std::string message) override {
    from_wire(std::move(message), invalid, violations, cutups, roots, grammars);
  }
};

/// Follows a container's runs from the start, and gives the first violation, if any.
Violation join_runs(const Cutup& cutup, const Rules::Element& element,
                    const std::map<std::uint64_t, std::string>& roots) {
  Violation violation = cutup.place;
  ModelState state = 0;
  for (const auto& [offset, run] : cutup.runs) {
    if (const auto root = roots.find(run.after_input); root != roots.end()) {
      const ModelState before = std::exchange(state, element.model.next(state, root->second));
      if (state == ContentModel::kRejected)
        return violation.problem = Rules::unexpected(element, before, root->second), violation;
    }
    if (run.tracks[state].state == ContentModel::kRejected) return run.tracks[state].violation;
    state = run.tracks[state].state;
  }
  if (!element.model.may_end(state)) violation.problem = Rules::unexpected(element, state, "");
  return violation;
}

class Validator final : public StreamedUnits {
 public:
  Validator(const SiteReading& reading, const SketchData& leaves) : StreamedUnits(reading, leaves, Tree::Texts::runs) {}

 private:
  struct Open {
    std::uint64_t context = 0;
    const Rules::Element* element = nullptr;
    Cutup cutup;
    std::vector<ModelState> live;  ///< The tracks of its last run that have not broken off.
    bool from_start = true;
  };

  const Rules& rules() {
    const std::uint64_t id = dtd() != nullptr ? dtd()->id : 0;
    if (const auto known = rules_.find(id); known != rules_.end()) return known->second;
    return rules_.try_emplace(id, dtd() != nullptr ? dtd()->grammar : Grammar{}, shard().name).first->second;
  }

  static void start_run(Open& open, std::uint64_t offset, std::uint64_t after_input) {
    Run& run = open.cutup.runs[offset] = {after_input, {}};
    open.live.clear();
    const ModelState states = open.element == nullptr ? 0 : open.from_start ? 1 : open.element->model.size();
    for (ModelState state = 0; state < states; ++state) run.tracks.push_back({state, {}}), open.live.push_back(state);
  }

  void open_container(const Container& container, std::uint64_t offset, std::string path, std::uint64_t line) {
    const Rules::Element* element = rules().find(container.path->name);
    Open& open = open_.emplace_back(Open{combine(shard_, container.offset),
                                         element,
                                         {dtd()->id, {shard().name, container.offset, line, std::move(path), {}}},
                                         {},
                                         line > 0});
    start_run(open, offset, 0);
  }

  void on_start(std::uint64_t offset) override {
    open_.clear();
    reported_ = 0;
    std::string path;
    for (const Container& container : splitter_.containers())
      open_container(container, 2 * offset, path += '/' + container.path->name, 0);
  }

  void on_leaf(std::uint64_t input, std::uint64_t offset) override {
    StreamedUnits::on_leaf(input, offset);
    open_.back().from_start = false;
    start_run(open_.back(), 2 * offset + 1, input);  // after a run that starts at a cut just here
  }

  void on_container_end() override {
    Open open = std::move(open_.back());
    open_.pop_back();
    if (open.element == nullptr || !open.from_start) return put_aside(std::move(open));
    Violation violation = join_runs(open.cutup, *open.element, {});
    if (violation.problem.empty()) return;
    faults_->invalid += open.cutup.already_invalid ? 0 : 1;
    faults_->add(std::move(violation));
  }

  void on_finish() override {
    for (Open& open : std::exchange(open_, {})) put_aside(std::move(open));
  }

  void put_aside(Open open) {
    if (open.element == nullptr) return;
    if (!faults_->grammars.contains(dtd()->id)) faults_->grammars[dtd()->id] = dtd()->grammar;
    faults_->add(open.context, std::move(open.cutup));
  }

  void add_child(Open& parent, const Unit& unit) {
    std::vector<Run::Track>& tracks = parent.cutup.runs.rbegin()->second.tracks;
    std::erase_if(parent.live, [&](ModelState from) {
      Run::Track& track = tracks[from];
      const ModelState before = std::exchange(track.state, parent.element->model.next(track.state, unit.path->name));
      if (track.state != ContentModel::kRejected) return false;
      track.violation = {shard().name, unit.offset, 0, parent.cutup.place.element,
                         Rules::unexpected(*parent.element, before, unit.path->name)};
      if (parent.from_start || tracks.size() == 1 ||
          unit.offset > parent.cutup.runs.rbegin()->first / 2 + kSurelyNotFirst)
        track.violation.line = scanner_.line_of(unit.offset);
      return true;
    });
  }

  /// A shard's violations come in order, so only its first few can be among the first of all.
  void report(std::uint64_t offset, std::string element, std::string problem) {
    if (++reported_ <= Verdict::kMostWitnesses)
      faults_->add({shard().name, offset, scanner_.line_of(offset), std::move(element), std::move(problem)});
  }

  void consume(const Unit& unit) override {
    if (unit.kind == UnitKind::text) {
      Open& open = open_.back();
      const std::string problem = open.element != nullptr ? Rules::check_text(*open.element, unit.bytes) : "";
      if (problem.empty()) return;
      faults_->invalid += std::exchange(open.cutup.already_invalid, true) ? 0U : 1U;
      return report(unit.offset, open.cutup.place.element, problem);
    }
    const Rules& current = rules();
    const Owned owned = place(unit);
    const bool is_root = open_.empty();
    if (!is_root) add_child(open_.back(), unit);
    if (is_root && reading_.may_be_included) faults_->roots.try_emplace(input_, unit.path->name);
    if (unit.kind == UnitKind::container)
      open_container(splitter_.containers().back(), 2 * unit.offset, path_text(tree(), owned.begin),
                     scanner_.line_of(unit.offset));
    current.check_unit(tree(), owned.begin, owned.end, is_root, [&](NodeId id, std::string problem) {
      ++faults_->invalid;
      if (unit.kind == UnitKind::container) open_.back().cutup.already_invalid = true;
      if (reported_ < Verdict::kMostWitnesses)
        report(unit.offset + offset_in_unit(tree(), owned.begin, id, unit.bytes), path_text(tree(), id),
               std::move(problem));
    });
  }

  std::unique_ptr<Findings> take_findings() override { return std::move(faults_); }

  /// In a piece, a line number costs a read of all before it. Wrong guesses of the state break off at once, and need
  /// none.
  static constexpr std::uint64_t kSurelyNotFirst = 4096;

  std::unique_ptr<Faults> faults_ = std::make_unique<Faults>();
  std::map<std::uint64_t, Rules> rules_;
  std::vector<Open> open_;
  std::size_t reported_ = 0;
};

}  // namespace

std::unique_ptr<PieceReader> make_validator(const SiteReading& reading, const SketchData& leaves) {
  return std::make_unique<Validator>(reading, leaves);
}

Verdict verdict_of(Partial& pass) {
  auto& faults = dynamic_cast<Faults&>(*pass.findings);
  std::map<std::uint64_t, Rules> rules;
  for (const auto& [id, grammar] : faults.grammars) rules.try_emplace(id, grammar, "");
  for (const auto& [context, cutup] : faults.cutups) {
    const std::string& path = cutup.place.element;
    Violation violation =
        join_runs(cutup, *rules.at(cutup.grammar).find(path.substr(path.rfind('/') + 1)), faults.roots);
    if (violation.problem.empty()) continue;
    faults.invalid += cutup.already_invalid ? 0 : 1;
    faults.add(std::move(violation));
  }
  keep_first(faults.violations);
  const std::uint64_t elements = pass.sketch.summary.elements();
  return {.valid = faults.violations.empty(),
          .exact = true,
          .elements = elements,
          .checked = elements,
          .invalid_share = Interval::exactly(static_cast<double>(faults.invalid) / static_cast<double>(elements)),
          .violations = std::move(faults.violations),
          .left_out = pass.sketch.left_out};
}

}  // namespace statsreduce
