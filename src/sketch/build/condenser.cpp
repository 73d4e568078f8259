#include "sketch/build/condenser.hpp"

#include "scan/kernels.hpp"
#include "sketch/build/attachments.hpp"
#include "sketch/build/field_counter.hpp"
#include "xml/limits.hpp"

namespace statsreduce {
namespace {

using Tag = CondensingSteps::Tag;

// A row of facts is charged about the most that its parts take in compressed columns. Whether a text will be a code or
// a length is not yet known, so both cost the same.
constexpr std::uint32_t kCostOfUnit = 6;
constexpr std::uint32_t kCostOfNode = 3;
constexpr std::uint32_t extra_cost_of_number(std::size_t bytes) {
  return bytes > 3 ? static_cast<std::uint32_t>(bytes / 2 - 1) : 0;
}

constexpr std::size_t kMostOfOneToken = kLongestCell + Transition::kWidth * (kNameBytes + 2 * kLongestVarint);

/// Whether a value has 1 to 16 bytes of ASCII, and is as it would be decoded and trimmed.
[[gnu::always_inline]] inline bool is_simple(std::string_view raw) {
  return raw.size() - 1 < 16 && is_short_and_plain<Ascii::only>(raw) && raw.front() != ' ' && raw.back() != ' ';
}

}  // namespace

template <Level Kept>
class Condenser::Writer {
 public:
  explicit Writer(Condenser& owner) : owner_(owner), start_(owner.starts_.data()) {}

  Row write(const RecordTokens& record) {
    CellBuffer& row = owner_.row_;
    row.clear();
    const Token* const first = record.tokens.data();
    const Token* const last = &record.tokens.back();
    for (const Token* token = first; token <= last; ++token) {
      const CondensingSteps* steps = attached(*token->transition).steps;
      if (steps == nullptr) [[unlikely]]
        steps = &owner_.learn(*token->transition, record.text + token->end);
      out_ = row.end(kMostOfOneToken);
      if (token != first) add_value(*steps, record.value_of(*token));
      const std::size_t from = token == first ? record.first_op : 0;
      const std::size_t to = token == last ? record.last_op : SIZE_MAX;
      for (const Tag& tag : steps->tags) {
        if (tag.op >= from && tag.op <= to) add_tag(tag);
      }
      row.keep_until(out_);
    }
    const std::size_t cost = Kept == Level::facts ? cost_ : row.bytes().size() + kCostOfUnit;
    return {row.bytes(), static_cast<std::uint32_t>(cost)};
  }

 private:
  [[gnu::always_inline]] void add_tag(const Tag& tag) {
    characters_ += tag.blanks;
    if (tag.kind == Tag::start) {
      add_name(tag.name);
      *start_++ = characters_;
    } else if (tag.kind == Tag::end_of_branch) {
      out_ = put_tagged(cell_tag::length, characters_ - *--start_, out_);
    } else {
      out_ = put_text("", put_padding(characters_ - *--start_, out_));
    }
  }

  [[gnu::always_inline]] void add_name(NameId name) {
    out_ = put_name(name, out_);
    cost_ += kCostOfNode;
  }

  [[gnu::always_inline]] void add_value(const CondensingSteps& steps, std::string_view raw) {
    if (steps.value == CondensingSteps::Value::attribute) {
      add_name(steps.attribute);
      add_cell(steps, raw, Quoting::attribute);
    } else if (steps.value == CondensingSteps::Value::leaf) {
      characters_ += add_cell(steps, raw, Quoting::content);
      --start_;
    } else {
      characters_ += length_of(raw, Quoting::content, owner_.scratch_);
    }
  }

  /// Returns its characters.
  [[gnu::always_inline]] std::size_t add_cell(const CondensingSteps& steps, std::string_view raw, Quoting quoting) {
    if (!is_simple(raw) || steps.is_dropped) {
      const Written cell = write_any(raw, quoting, steps.is_dropped, out_, owner_.scratch_);
      out_ = cell.end;
      cost_ += cell.extra_cost;
      return cell.characters;
    }
    const bool is_number = starts_as_number(raw);
    cost_ += is_number ? extra_cost_of_number(raw.size()) : 0;
    if (Kept == Level::facts && !is_number && raw.size() > kLongestPackedText) {
      out_ = put_hash(raw, raw.size(), out_);
    } else {
      *out_ = static_cast<char>(raw.size());
      std::memcpy(out_ + 1, raw.data(), 16);  // a fixed size needs no call
      out_ += raw.size() + 1;
    }
    return raw.size();
  }

  struct Written {
    char* end;
    std::uint32_t characters, extra_cost;
  };

  [[gnu::noinline]] static Written write_any(std::string_view raw, Quoting quoting, bool is_dropped, char* out,
                                             std::string& scratch) {
    if (is_dropped || raw.size() > kLongestKeptValue) {
      const std::size_t characters = length_of(raw, quoting, scratch);
      return {put_tagged(cell_tag::length, characters, out), static_cast<std::uint32_t>(characters), 0};
    }
    // A longer attribute may have line ends, which stand for blanks.
    const bool is_plain_ascii = is_short_and_plain<Ascii::only>(raw) ||
                                (quoting == Quoting::content && length_of_plain_value(raw) == raw.size());
    const std::string_view whole = is_plain_ascii ? raw : decode(raw, quoting, scratch);
    const std::string_view text = trim(whole);
    const std::size_t blanks = whole.size() - text.size();
    const std::size_t characters = is_plain_ascii ? text.size() : count_characters(text);
    return {put_value(Kept, text, characters, put_padding(blanks, out)),
            static_cast<std::uint32_t>(characters + blanks),
            starts_as_number(text) ? extra_cost_of_number(text.size()) : 0};
  }

  static std::size_t length_of(std::string_view raw, Quoting quoting, std::string& scratch) {
    if (raw.empty()) return 0;
    const std::optional<std::size_t> quick = length_of_plain_value(raw);
    return quick ? *quick : count_characters(decode(raw, quoting, scratch));
  }

  Condenser& owner_;
  char* out_ = nullptr;
  std::uint64_t* start_;
  std::uint64_t characters_ = 0;  ///< Of all the record's text so far.
  std::uint32_t cost_ = kCostOfUnit;
};

void Condenser::prepare(Transition& transition) {
  attached(transition).steps = nullptr;
  for (const Op& op : transition.ops) {
    if (op.kind == Op::open || op.kind == Op::attribute) sample_.name_id(op.path->name);
  }
}

const CondensingSteps& Condenser::learn(Transition& transition, const char* markup) {
  CondensingSteps& steps = steps_.emplace_back();
  if (const Path* field = transition.field) {
    steps.value = field->is_attribute() ? CondensingSteps::Value::attribute : CondensingSteps::Value::leaf;
    steps.is_dropped = is_dropped(drop_, *field);
    steps.attribute = sample_.name_id(field->name);
  }
  const std::vector<Op>& ops = transition.ops;
  for (std::uint32_t i = steps.value == CondensingSteps::Value::leaf ? 1 : 0; i < ops.size(); ++i) {
    if (ops[i].kind != Op::open && ops[i].kind != Op::close) continue;
    Tag tag{Tag::start, sample_.name_id(ops[i].path->name), i};
    if (ops[i].kind == Op::close)
      tag.kind = i > 0 && ops[i - 1].kind == Op::content ? Tag::end_of_blank_leaf : Tag::end_of_branch;
    if (i > 0) {
      const std::string_view between(markup + ops[i - 1].end, markup + ops[i].begin);
      tag.blanks = static_cast<std::uint32_t>(decode(between, Quoting::content, scratch_).size());
    }
    steps.tags.push_back(tag);
  }
  attached(transition).steps = &steps;
  return steps;
}

Condenser::Row Condenser::condense(Level level, const RecordTokens& record) {
  starts_.resize(kDeepestNesting + 1);
  return level == Level::facts ? Writer<Level::facts>(*this).write(record) : Writer<Level::names>(*this).write(record);
}

}  // namespace statsreduce
