#include "structure/words.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kBlock = 1 << 18;

class WordReader final : public PieceReader {
 public:
  WordReader(std::uint32_t site, unsigned k, std::uint32_t positions, std::uint64_t seed)
      : site_(site), k_(k), seed_(seed) {
    sample_.capacity = positions;
  }

  std::optional<Cut> read(const Piece& piece) override {
    for_each_member(*piece.input, piece.helpers, piece.meter, [&](Member& member) {
      if (member.kind == Member::Kind::hidden) return;
      const std::uint64_t input = hash_text(piece.input->canonical);
      const std::uint64_t identity = hash_text(member.inner_path, input);
      Shard& shard =
          outline_.shards[identity] = {piece.input->path + member.inner_path, piece.input->canonical, input, site_};
      sample(member.bytes, identity, shard);
    });
    return std::nullopt;
  }

  Partial take() override {
    sample_.kept.trim(sample_.capacity);
    return box(Outlined<WordSample>{std::move(outline_), std::move(sample_)});
  }

 private:
  void sample(Lookahead& bytes, std::uint64_t identity, Shard& shard) {
    WordSample::Text& whole = sample_.texts[identity];
    const std::uint64_t stream = combine(seed_, identity);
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
        const double draw = to_unit_interval(combine(stream, position));
        if (draw * sample_.kept.threshold() > 1) continue;
        const std::string_view subword = leading_characters(std::string_view(text).substr(at), k_);
        sample_.kept.add({1 / draw, 1, {identity, position, std::string(subword)}}, sample_.capacity);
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

  std::uint32_t site_;
  unsigned k_;
  std::uint64_t seed_;
  Outline outline_;
  WordSample sample_;
};

}  // namespace

void WordSample::merge(WordSample&& other) {
  kept.merge(std::move(other.kept));
  kept.trim(capacity);
  texts.merge(other.texts);
}

PassOf<Outlined<WordSample>> word_pass(unsigned k, std::uint32_t positions, std::uint64_t seed) {
  const auto make_reader = [=](const PassSettings& settings) {
    return std::make_unique<WordReader>(settings.site, k, positions, seed);
  };
  return {{make_reader, nullptr, std::nullopt}};
}

LabelledSample label_positions(const Outlined<WordSample>& result, unsigned k) {
  const auto& texts = result.findings.texts;
  const std::vector<std::uint64_t> order = result.shard_order();
  std::map<std::uint64_t, std::pair<std::uint64_t, std::string>> placed;  // characters before each, and its sequel
  std::uint64_t characters = 0;
  for (const std::uint64_t shard : order)
    placed[shard].first = std::exchange(characters, characters + texts.at(shard).characters);
  for (std::size_t i = order.size(); i-- > 1;) {
    placed[order[i - 1]].second = leading_characters(texts.at(order[i]).start + placed[order[i]].second, k);
  }
  LabelledSample sample{.population = characters < k ? 0 : characters - k + 1, .words = true};
  TextMap<std::uint32_t> numbers;
  for (const auto& entry : result.findings.kept.entries()) {
    const auto& [before, sequel] = placed.at(entry.item.shard);
    const std::uint64_t position = before + entry.item.character;
    if (position >= sample.population) continue;
    const auto [number, added] =
        numbers.try_emplace(std::string(leading_characters(entry.item.subword + sequel, k)), numbers.size());
    if (added) sample.labels.push_back(number->first);
    sample.occurrences.push_back({number->second, position, position + 1});
  }
  std::ranges::sort(sample.occurrences, {}, &Occurrence::begin);
  sample.sampled = sample.occurrences.size();
  return sample;
}

}  // namespace statsreduce
