#include "scan/scanner.hpp"

#include <bit>

#include "base/fail.hpp"
#include "input/encoding.hpp"
#include "scan/kernels.hpp"
#include "xml/limits.hpp"
#include "xml/strict.hpp"

namespace statsreduce {
namespace {

std::uint64_t count_lines(const std::string& path, std::uint64_t bytes) {
  std::uint64_t lines = 0;
  constexpr std::uint64_t block = 4 << 20;
  for (std::uint64_t at = 0; at < bytes; at += block) {
    lines += static_cast<std::uint64_t>(std::ranges::count(read_file(path, at, std::min(block, bytes - at)), '\n'));
  }
  return lines;
}

}  // namespace

Scanner::Scanner(Automaton& automaton, const ScanSettings& settings)
    : automaton_(automaton), settings_(settings), tokenizer_(automaton) {
  tokenizer_.documents = true;
}

template <class Work>
auto Scanner::locating_errors(Work work) {
  try {
    return work();
  } catch (const SyntaxError& error) {
    const std::size_t offset = std::min(error.offset(), window().size());
    fail(Fault::input, "{}:{}: {}", name_, line_of(window_offset() + offset), error.what());
  } catch (const ReadError& error) {
    fail(Fault::input, "{}:{}: {}", name_, line_of(window_offset() + window().size()), error.what());
  }
}

void Scanner::reset(Member& member, std::string name, std::uint64_t offset, State& state, const std::string& encoding) {
  member_ = &member;
  name_ = std::move(name);
  encoding_ = encoding;
  normaliser_.reset();
  converter_.reset();
  strict_.reset();
  source_ = member.mapped ? static_cast<ByteSource*>(member.mapped.get()) : &member.bytes;
  start_offset_ = offset;
  documents_ = 0;
  dtd_ = next_dtd_ = nullptr;
  one_dtd_ = true;
  between_documents_ = false;
  lines_before_start_.reset();
  flaws_ = {};
  window_.reset(offset, encoding == "us-ascii");
  tokenizer_.at = 0;
  tokenizer_.count = 0;
  tokenizer_.state = &state;
  tokenizer_.may_open_root = false;
  tokenizer_.opaque.clear();
}

void Scanner::open(Member& member, std::string name) {
  reset(member, std::move(name), 0, automaton_.content_state(automaton_.document(), nullptr),
        encoding_of(member.bytes));
  const bool strict = settings_.read.strict;
  if (strict && expat_knows(encoding_)) source_ = (strict_ = check_strictly(*source_, name_, false)).get();
  if (!is_utf8(encoding_)) source_ = (converter_ = to_utf8(*source_, encoding_)).get();
  if (strict && !strict_) source_ = (strict_ = check_strictly(*source_, name_, true)).get();
}

void Scanner::open_at(Member& member, std::string name, std::uint64_t offset, State& state) {
  // The encoding and the DTD are in the file's prolog.
  FileSource file(name);
  Lookahead bytes(file);
  Member start{"", bytes, member.neighbours, member.folder};
  Automaton automaton;
  Scanner prolog(automaton, settings_);
  prolog.open(start, name);
  while (prolog.documents() == 0) prolog.advance();
  reset(member, std::move(name), offset, state, prolog.encoding_);
  dtd_ = prolog.dtd_;
  dtd_files_.merge(prolog.dtd_files_);
}

Scanner::Reached Scanner::advance(std::uint64_t stop) {
  ++batches_;
  if (batches_ % 1024 == 0 || (batches_ < 1024 && std::has_single_bit(batches_))) automaton_.reorder();
  return locating_errors([&] { return scan_batch(stop); });
}

Scanner::Reached Scanner::scan_batch(std::uint64_t stop) {
  // A value that does not end is searched again from its start, so batches grow with it, which keeps the cost linear.
  const std::size_t unfinished = window_.checked().size() - tokenizer_.at;
  const std::size_t wanted = std::clamp(unfinished / 2, settings_.batch_bytes, kLongestToken / 8);
  bool more = true;
  if (window().size() < window_.checked().size() + 4 && !between_documents_) {
    const std::size_t goal = window().size() + (unfinished > settings_.batch_bytes ? wanted : 1);
    while (more && window().size() < goal) more = window_.fill(*source_, wanted);
  }
  more = between_documents_ || window_.check_more(wanted) || more;

  // A batch ends with its document, so that all its tokens have the same DTD.
  tokenizer_.text = window_.checked().substr(0, stop - window_offset());
  const bool in_document = state().element->depth > 0 || tokenizer_.may_open_root || read_prolog();
  if (in_document) {
    tokenizer_.text = window_.checked().substr(0, stop - window_offset());
    tokenizer_.run();
  }
  window_.judge(tokenizer_.at, tokenizer_.opaque, flaws_);
  tokenizer_.opaque.clear();

  between_documents_ = in_document && state().element->depth == 0 && !tokenizer_.may_open_root;
  if (between_documents_) return Reached::batch_end;
  if (window_offset() + window_.checked().size() >= stop) return Reached::stop;
  if (window_.checked().size() - tokenizer_.at > kLongestToken) {
    throw SyntaxError(tokenizer_.at,
                      fmt::format("one text, tag or comment is longer than the limit of {} MiB", kLongestToken >> 20));
  }
  if (more || window_.check_more(wanted) || (normaliser_ && window_.fill(*source_, wanted))) return Reached::batch_end;
  finish();
  return Reached::input_end;
}

/// Passes what stands between documents. Returns whether a root is next, and its bytes are there to be tokenized.
bool Scanner::read_prolog() {
  const std::string_view text = tokenizer_.text;
  for (std::uint32_t& at = tokenizer_.at; at < text.size();) {
    const std::string_view rest = window_.checked().substr(at);
    const bool after_root = documents_ > 0 || start_offset_ > 0;
    if (is_space(rest.front()) || rest.starts_with(kByteOrderMark)) {
      at += static_cast<std::uint32_t>(is_space(rest.front()) ? 1 : kByteOrderMark.size());
    } else if (rest.front() != '<') {
      throw SyntaxError(
          at, fmt::format("{}: {}", after_root ? "text follows the root element" : "this is not XML; it starts with",
                          quote(leading_bytes(rest, 40))));
    } else if (rest.size() > 1 && rest[1] != '?' && rest[1] != '!') {
      if (after_root) ++flaws_.further_documents;
      start_document();
      return at < window_.checked().size();
    } else {
      const Markup markup = next_markup(text, at);
      if (!markup) break;
      read_declaration(markup);
      tokenizer_.opaque.emplace_back(at, static_cast<std::uint32_t>(markup.end));
      at = static_cast<std::uint32_t>(markup.end);
    }
  }
  return false;
}

void Scanner::read_declaration(const Markup& markup) {
  if (markup.kind == Markup::cdata) throw SyntaxError(markup.begin, "CDATA stands outside the root element");
  if (markup.is_xml_declaration() && documents_ == 0 && start_offset_ == 0) {
    const bool first =
        window_offset() == 0 && (markup.begin == 0 || window().substr(0, markup.begin) == kByteOrderMark);
    if (!first && window_offset() + markup.begin != kByteOrderMark.size()) ++flaws_.late_declarations;
  } else if (markup.is_xml_declaration()) {
    const std::string declared = declared_encoding(markup.bytes);
    const bool unicode = encoding_.starts_with("utf-") && (declared.starts_with("utf-") || declared == "us-ascii");
    if (declared != encoding_ && !unicode) {
      throw SyntaxError(markup.begin,
                        fmt::format("this document is in {}, but the file's first is in {}; put them in separate files",
                                    declared, encoding_));
    }
  } else if (markup.kind == Markup::declaration) {
    try {
      next_dtd_ = dtd_for(markup.bytes);
    } catch (const SyntaxError& error) {
      throw SyntaxError(markup.begin + error.offset(), error.what());
    }
  }
}

std::shared_ptr<const Dtd> Scanner::dtd_for(std::string_view doctype) {
  if (known_dtds_.size() > 64) known_dtds_.clear();
  std::shared_ptr<const Dtd>& known = known_dtds_[member_->folder + '\0' + std::string(doctype)];
  if (!known) {
    known = read_dtd(doctype, member_->neighbours, settings_.read.dtd);
    dtd_files_.insert(known->files.begin(), known->files.end());
    // A site's own DTD is in its own vocabulary; one given for the whole job is in the common one.
    if (settings_.read.dtd.empty() && !settings_.renames.empty())
      known = std::make_shared<const Dtd>(renamed(*known, settings_.renames));
  }
  return known;
}

void Scanner::start_document() {
  ++documents_;
  tokenizer_.may_open_root = true;
  if (!next_dtd_ && (!settings_.read.dtd.empty() || !settings_.renames.empty())) next_dtd_ = dtd_for("");
  const auto id_of = [](const std::shared_ptr<const Dtd>& dtd) { return dtd ? dtd->id : 0; };
  one_dtd_ = one_dtd_ && (flaws_.further_documents == 0 || id_of(dtd_) == id_of(next_dtd_));
  dtd_ = std::exchange(next_dtd_, nullptr);
  if (!dtd_ || (!dtd_->changes_values && settings_.renames.empty())) return;
  if (!normaliser_) source_ = (normaliser_ = std::make_unique<Normaliser>(*source_, settings_.renames)).get();
  normaliser_->start_document(dtd_, window().substr(tokenizer_.at));
  window_.truncate(tokenizer_.at);
}

void Scanner::finish() const {
  const Path& open = *state().element;
  if (open.depth > 0) {
    const std::string_view rest = window().substr(tokenizer_.at);
    const bool in_markup = !state().in_tag() && rest.find('<') != kNowhere;
    throw SyntaxError(in_markup ? tokenizer_.at + next_tag(rest, 0).begin : window().size(),
                      fmt::format("the file is cut short: it ends inside {}<{}>",
                                  in_markup ? "markup that starts here, in " : "", open.name));
  }
  if (tokenizer_.at < window().size())
    throw SyntaxError(tokenizer_.at, "the file is cut short: it ends inside markup that starts here");
  if (documents_ == 0 && start_offset_ == 0) {
    throw SyntaxError(window().size(), position() == 0 ? "the file is empty" : "the file has no root element");
  }
}

void Scanner::release(std::size_t tokens, std::uint64_t offset) {
  tokenizer_.drop_front(tokens);
  Token* const tape = tokenizer_.first();
  // Whole cache lines are released, and only when that frees as much as it moves.
  std::size_t bytes = std::min<std::uint64_t>(offset - window_offset(), tokenizer_.at);
  if (tokenizer_.count > 0) bytes = std::min<std::size_t>(bytes, tape->begin);
  bytes &= ~std::size_t{63};
  if (bytes == 0 || 2 * bytes < window().size()) return;
  window_.drop_front(bytes);
  const auto shift = static_cast<std::uint32_t>(bytes);
  tokenizer_.at -= shift;
  for (Token& token : std::span(tape, tokenizer_.count)) {
    token.begin -= shift;
    token.end -= shift;
  }
}

std::uint64_t Scanner::tokens_closing(std::uint32_t depth, std::size_t first) const {
  const std::uint64_t found = find_below(&tokenizer_.lowest[first], static_cast<std::int16_t>(depth));
  const std::size_t left = tokenizer_.count - first;
  return left < 64 ? found & ((std::uint64_t{1} << left) - 1) : found;
}

std::string_view Scanner::peek(std::uint64_t offset, std::size_t bytes) {
  const std::size_t from = offset - window_offset();
  locating_errors([&] {
    while (window().size() < from + bytes && window_.fill(*source_, settings_.batch_bytes)) continue;
  });
  return window().substr(from, bytes);
}

std::uint64_t Scanner::line_of(std::uint64_t offset) const {
  if (offset < start_offset_) return 1 + count_lines(name_, offset);
  if (!lines_before_start_) lines_before_start_ = count_lines(name_, start_offset_);
  return 1 + *lines_before_start_ + window_.lines_before(offset - window_offset());
}

}  // namespace statsreduce
