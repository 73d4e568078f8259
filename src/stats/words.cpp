#include "stats/words.hpp"

#include "base/wire.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kBlock = 1 << 18;

struct Text {
  std::uint64_t characters = 0;
  std::string start;  ///< Its first k characters.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& characters& start;
  }
};

struct Texts final : Findings {
  std::map<std::uint64_t, Text> by_shard;

  void merge(Findings&& other) override { by_shard.merge(dynamic_cast<Texts&>(other).by_shard); }
  [[nodiscard]] std::string pack() const override { return to_wire(by_shard); }
  void unpack(std::string message) override { from_wire(std::move(message), by_shard); }
};

class WordReader final : public PieceReader {
 public:
  WordReader(const SiteReading& reading, unsigned k) : reading_(reading), k_(k), sketch_(reading.sketch) {}

  std::optional<Cut> read(const Piece& piece) override {
    for_each_member(*piece.input, piece.helpers, piece.meter, [&](Member& member) {
      if (member.kind == Member::Kind::hidden) return;
      const std::uint64_t input = hash_text(piece.input->canonical);
      const std::uint64_t identity = hash_text(member.inner_path, input);
      Shard& shard = sketch_.shards[identity] = {piece.input->path + member.inner_path, piece.input->canonical, input,
                                                 reading_.site};
      sample(member.bytes, identity, shard);
    });
    return std::nullopt;
  }

  Partial take() override { return {std::move(sketch_), std::move(texts_)}; }

 private:
  void sample(Lookahead& bytes, std::uint64_t identity, Shard& shard) {
    Text& whole = texts_->by_shard[identity];
    const std::uint64_t stream = combine(reading_.sketch.seed, identity);
    const std::size_t margin = 4 * std::size_t{k_} + 2;  // a subword, and a line end that may be the last
    if (bytes.peek(kByteOrderMark.size()).starts_with(kByteOrderMark)) bytes.skip(kByteOrderMark.size());
    std::string text;
    for (bool more = true; more;) {
      const std::size_t fresh = text.empty() ? 0 : text.size() - 1;
      const std::size_t got = read_into(text, bytes, kBlock);
      shard.bytes += got;
      more = got == kBlock;
      drop_carriage_returns(text, fresh);
      if (!more && text.ends_with('\n')) text.pop_back();
      if (whole.characters == 0) whole.start = leading_characters(text, k_);
      const std::size_t end = more ? text.size() - std::min(margin, text.size()) : text.size();
      for (std::size_t at = 0; at < end; ++at) {
        if (is_continuation_byte(text[at])) continue;
        const std::uint64_t position = whole.characters++;
        const double key = to_unit_interval(combine(stream, position));
        if (key * sketch_.nodes.kept.threshold() > 1) continue;
        const std::string_view subword = leading_characters(std::string_view(text).substr(at), k_);
        sketch_.nodes.kept.add({1 / key, 1, {.shard = identity, .begin = position, .path = std::string(subword)}},
                               sketch_.nodes.capacity);
      }
      text.erase(0, end);
    }
  }

  static void drop_carriage_returns(std::string& text, std::size_t from) {
    std::size_t kept = std::min(text.find('\r', from), text.size());
    for (std::size_t at = kept; at < text.size(); ++at) {
      if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at];
    }
    text.resize(kept);
  }

  const SiteReading& reading_;
  unsigned k_;
  SketchData sketch_;
  std::unique_ptr<Texts> texts_ = std::make_unique<Texts>();
};

}  // namespace

std::unique_ptr<PieceReader> make_word_reader(const SiteReading& reading, unsigned k) {
  return std::make_unique<WordReader>(reading, k);
}

LabelledSample label_positions(const Partial& pass, unsigned k) {
  const std::map<std::uint64_t, Text>& texts = dynamic_cast<const Texts&>(*pass.findings).by_shard;
  const std::vector<std::uint64_t> order = pass.sketch.shard_order();
  std::map<std::uint64_t, std::pair<std::uint64_t, std::string>> placed;  // characters before each, and its sequel
  std::uint64_t characters = 0;
  for (const std::uint64_t shard : order)
    placed[shard].first = std::exchange(characters, characters + texts.at(shard).characters);
  for (std::size_t i = order.size(); i-- > 1;) {
    placed[order[i - 1]].second = leading_characters(texts.at(order[i]).start + placed[order[i]].second, k);
  }
  LabelledSample sample{.population = characters < k ? 0 : characters - k + 1, .words = true};
  TextMap<std::uint32_t> numbers;
  for (const auto& entry : pass.sketch.nodes.kept.entries()) {
    const auto& [before, sequel] = placed.at(entry.item.shard);
    const std::uint64_t position = before + entry.item.begin;
    if (position >= sample.population) continue;
    const auto [number, added] =
        numbers.try_emplace(std::string(leading_characters(entry.item.path + sequel, k)), numbers.size());
    if (added) sample.labels.push_back(number->first);
    sample.occurrences.push_back({number->second, position, position + 1});
  }
  std::ranges::sort(sample.occurrences, {}, &Occurrence::begin);
  sample.sampled = sample.occurrences.size();
  return sample;
}

}  // namespace statsreduce
