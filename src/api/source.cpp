#include "statsreduce/source.hpp"

#include <istream>

#include "input/byte_source.hpp"

namespace statsreduce {

Source Source::memory(std::string_view bytes, std::string name) {
  Source source(std::move(name));
  source.bytes = bytes;
  return source;
}

Source Source::stream(Read read, std::string name) {
  if (!read) throw Error(Fault::usage, name + ": a stream needs a function that reads it");
  Source source(std::move(name));
  source.read = std::move(read);
  return source;
}

Source Source::stream(std::istream& stream, std::string name) {
  const auto read = [&stream](std::span<char> buffer) {
    if (stream.fail() && !stream.eof()) throw ReadError("cannot read: the stream is not open, or has failed");
    try {
      // It waits for one byte only, so that a window of a live stream closes in time.
      if (!stream.read(buffer.data(), 1) && !stream.bad()) return std::size_t{0};
      const std::streamsize more = stream.readsome(buffer.data() + 1, std::ssize(buffer) - 1);
      if (!stream.bad()) return 1 + static_cast<std::size_t>(more);
    } catch (const std::ios::failure&) {  // if its owner asked for exceptions, the end is one too
      if (!stream.bad()) return std::size_t{0};
    }
    throw ReadError("cannot read: the stream has failed");
  };
  return Source::stream(read, std::move(name));
}

}  // namespace statsreduce
