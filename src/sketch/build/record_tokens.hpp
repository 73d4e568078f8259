#pragma once

#include <span>
#include <string_view>

#include "scan/tape.hpp"

namespace statsreduce {

/// A record on the tape, or a container's start tag. Its first and last tokens may be shared with its neighbours, and
/// the first one's value comes before it.
struct RecordTokens {
  RecordTokens(std::span<const Token> tape, const char* window, TapePosition first, TapePosition last)
      : tokens(tape.subspan(first.token, last.token - first.token + 1)),
        text(window),
        first_op(first.op),
        last_op(last.op) {}

  std::span<const Token> tokens;
  const char* text;
  std::size_t first_op, last_op;

  [[nodiscard]] std::string_view value_of(const Token& token) const {
    return {text + token.begin, token.end - token.begin};
  }
  /// Those of a token's ops that are the record's.
  [[nodiscard]] std::span<const Op> ops_of(const Token& token) const {
    std::span<const Op> ops = token.transition->ops;
    if (&token == &tokens.back()) ops = ops.first(last_op + 1);
    return &token == tokens.data() ? ops.subspan(first_op) : ops;
  }
};

}  // namespace statsreduce
