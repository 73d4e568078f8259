#include "validate/validator.hpp"

#include "outline/xml_pass.hpp"
#include "tree/streamed_batches.hpp"

namespace statsreduce {
namespace {

using ModelState = ContentModel::State;

class Validator final : public StreamedBatches {
 public:
  Validator(UnitReader& reader, const Outline& parents)
      : StreamedBatches(reader, parents, Projection::everything(TextNodes::runs)), reader_(reader) {}

  Outlined<Faults> finish(Outline&& outline) { return {std::move(outline), std::move(faults_)}; }

 private:
  struct Open {
    std::uint64_t context = 0;
    const Rules::Element* element = nullptr;
    SplitContainer split;
    std::vector<ModelState> live;  ///< The tracks of its last run that have not broken off.
    bool from_start = true;
  };

  const Rules& rules() {
    const std::uint64_t id = reader_.dtd() != nullptr ? reader_.dtd()->id : 0;
    if (const auto known = rules_.find(id); known != rules_.end()) return known->second;
    return rules_.try_emplace(id, reader_.dtd() != nullptr ? reader_.dtd()->grammar : Grammar{}, reader_.shard().name)
        .first->second;
  }

  static void start_run(Open& open, std::uint64_t offset, std::uint64_t after_input) {
    ChildRun& run = open.split.runs[offset] = {after_input, {}};
    open.live.clear();
    if (open.element == nullptr) return;
    const ModelState states = open.from_start ? 1 : open.element->model.size();
    for (ModelState state = 0; state < states; ++state) {
      run.tracks.push_back({state, {}});
      open.live.push_back(state);
    }
  }

  void open_container(const Container& container, std::uint64_t offset, std::string path, std::uint64_t line) {
    const Rules::Element* element = rules().find(container.path->name);
    Open& open = open_.emplace_back(
        Open{reader_.context_id(container),
             element,
             {reader_.dtd()->id, {reader_.shard().name, container.offset, line, std::move(path), {}}},
             {},
             line > 0});
    start_run(open, offset, 0);
  }

  void on_shard_begin(std::uint64_t offset) override {
    open_.clear();
    reported_ = 0;
    std::string path;
    for (const Container& container : reader_.splitter().containers())
      open_container(container, 2 * offset, path += '/' + container.path->name, 0);
  }

  void on_inclusion(std::uint64_t input, std::uint64_t offset) override {
    open_.back().from_start = false;
    start_run(open_.back(), 2 * offset + 1, input);  // after a run that starts at a cut just here
  }

  void on_container_end() override {
    Open open = std::move(open_.back());
    open_.pop_back();
    if (open.element == nullptr || !open.from_start) return put_aside(std::move(open));
    Violation violation = join_runs(open.split, *open.element, {});
    if (violation.problem.empty()) return;
    faults_.invalid += open.split.already_invalid ? 0 : 1;
    faults_.add(std::move(violation));
  }

  void on_shard_end() override {
    for (Open& open : std::exchange(open_, {})) put_aside(std::move(open));
  }

  void put_aside(Open open) {
    if (open.element == nullptr) return;
    if (!faults_.grammars.contains(reader_.dtd()->id)) faults_.grammars[reader_.dtd()->id] = reader_.dtd()->grammar;
    faults_.add(open.context, std::move(open.split));
  }

  void add_child(Open& parent, const Unit& unit) {
    std::vector<ChildRun::Track>& tracks = parent.split.runs.rbegin()->second.tracks;
    std::erase_if(parent.live, [&](ModelState from) {
      ChildRun::Track& track = tracks[from];
      const ModelState before = std::exchange(track.state, parent.element->model.next(track.state, unit.path->name));
      if (track.state != ContentModel::kRejected) return false;
      track.violation = {reader_.shard().name, unit.offset, 0, parent.split.place.element,
                         Rules::unexpected(*parent.element, before, unit.path->name)};
      if (parent.from_start || tracks.size() == 1 ||
          unit.offset > parent.split.runs.rbegin()->first / 2 + kSurelyNotFirst)
        track.violation.line = reader_.scanner().line_of(unit.offset);
      return true;
    });
  }

  /// A shard's violations come in order, so only its first few can be among the first of all.
  void report(std::uint64_t offset, std::string element, std::string problem) {
    if (++reported_ <= Verdict::kMostWitnesses)
      faults_.add(
          {reader_.shard().name, offset, reader_.scanner().line_of(offset), std::move(element), std::move(problem)});
  }

  void on_unit(const Unit& unit) override {
    if (unit.kind == UnitKind::text) {
      Open& open = open_.back();
      const std::string problem = open.element != nullptr ? Rules::check_text(*open.element, unit.bytes) : "";
      if (problem.empty()) return;
      faults_.invalid += std::exchange(open.split.already_invalid, true) ? 0U : 1U;
      return report(unit.offset, open.split.place.element, problem);
    }
    // Each unit has a batch of its own, because a container's children are judged in step with the splitter.
    unit_ = unit;
    StreamedBatches::on_unit(unit);
    end_batch();
  }

  void on_small_records(std::span<const SmallRecord> records, const Splitter& splitter) override {
    for (const SmallRecord& record : records) on_unit(splitter.unit_of(record));
  }

  void on_batch(const Batch& batch) override {
    const Unit& unit = unit_;
    const Tree& tree = batch.tree;
    const UnitNodes& own = batch.units[0];
    const Rules& current = rules();
    const bool is_root = open_.empty();
    if (!is_root) add_child(open_.back(), unit);
    if (is_root && reader_.settings().may_be_included)
      faults_.roots.try_emplace(reader_.shard().input, unit.path->name);
    if (unit.kind == UnitKind::container)
      open_container(reader_.splitter().containers().back(), 2 * unit.offset, path_text(tree, own.root()),
                     reader_.scanner().line_of(unit.offset));
    current.check_unit(tree, own.root(), own.end, is_root, [&](NodeId id, std::string problem) {
      ++faults_.invalid;
      if (unit.kind == UnitKind::container) open_.back().split.already_invalid = true;
      if (reported_ < Verdict::kMostWitnesses)
        report(unit.offset + offset_in_unit(tree, own.root(), id, unit.bytes), path_text(tree, id), std::move(problem));
    });
  }

  /// In a piece, a line number costs a read of all before it. Wrong guesses of the state break off at once, and need
  /// none.
  static constexpr std::uint64_t kSurelyNotFirst = 4096;

  const UnitReader& reader_;
  Unit unit_;
  Faults faults_;
  std::map<std::uint64_t, Rules> rules_;
  std::vector<Open> open_;
  std::size_t reported_ = 0;
};

}  // namespace

PassOf<Outlined<Faults>> validation_pass(const Outline& parents) { return xml_pass<Validator>(std::cref(parents)); }

}  // namespace statsreduce
